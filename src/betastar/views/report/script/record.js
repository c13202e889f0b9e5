// A sign-off as a record: on the first screen and on the first printed page, with every miss after it.

import { button } from "./controls.js";
import { html, unbroken } from "./dom.js";
import { fixedTable } from "./table.js";

const SIGNED = ["Name", "Role", "Date", "Signature"];

export function recordSections(
  { outcome, headline, findings, remarks, particulars, basis, thresholds, misses },
  palette,
) {
  const paragraphs = (selector, texts) => texts.map((words) => html(selector, {}, words));
  const particular = ([item, value]) =>
    html("div", {}, html("dt", {}, item), html("dd", {}, unbroken(value)));
  const record = html(
    "section.record",
    { "data-id": "record", "data-outcome": outcome },
    html("header", {}, html("strong.stamp", {}, outcome.toUpperCase()), html("p", {}, headline)),
    fixedTable(findings, palette, "outcomes"),
    paragraphs("p", remarks),
    html("dl", {}, particulars.map(particular)),
    paragraphs("p.aside", basis),
    html("div.signature", {}, paragraphs("p", SIGNED), button("Print the record", printRecord)),
  );
  const hasMisses = misses.columns[0].cells.length > 0;
  const listed = hasMisses ? fixedTable(misses, palette, "list") : html("p", {}, "Nothing was missed.");
  return [record, html("section.missed", {}, thresholds && fixedTable(thresholds, palette, "list"), listed)];
}

function printRecord() {
  document.body.classList.add("record-only");
  addEventListener("afterprint", () => document.body.classList.remove("record-only"), { once: true });
  print();
}
