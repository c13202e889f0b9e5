// Taking things out of the page: sentences and tables to the clipboard, and figures to files.

import { button } from "./controls.js";
import { fullTitle, html, present } from "./dom.js";
import { meaningsOf, oneLine } from "./grid.js";

const PNG_SCALE = 3;

// `contents` gives the text for each media type.
export function copyButton(what, contents) {
  const element = button("Copy", copy, { "aria-label": `Copy ${what}`, "aria-live": "polite" });
  async function copy() {
    const blobs = Object.entries(contents()).map(([type, text]) => [type, new Blob([text], { type })]);
    try {
      await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
      element.textContent = "Copied";
    } catch {
      element.textContent = "The browser refused";
    }
    setTimeout(() => (element.textContent = "Copy"), 2000);
  }
  return element;
}

// For a spreadsheet or a word processor, neither of which may take a name for a formula.
export function tableContents(table, rows) {
  const { columns, caption } = table;
  const asText = (text) => (/^\s*[=+\-@"]/.test(text) ? `'${text}` : text);
  const lines = [
    columns.map(({ heading }) => asText(oneLine(heading))),
    ...rows.map((row) => columns.map(({ cells, numeric }) => (numeric ? cells[row] : asText(cells[row])))),
  ];
  const title = asText(fullTitle(table));
  const meanings = meaningsOf(table).map((parts) => parts.join(""));
  const notes = present([caption, meanings]).map(asText);
  const cells = (line, tag) => line.map((text) => html(tag, {}, text));
  const grid = lines.map((line, at) => html("tr", {}, cells(line, at ? "td" : "th")));
  const parts = [
    html("table", {}, html("caption", {}, title), grid),
    notes.map((note) => html("p", {}, note)),
  ];
  return {
    "text/plain": [title, ...lines.map((line) => line.join("\t")), "", ...notes]
      .join("\n")
      .replace(/\n$/, ""),
    "text/html": html("div", {}, parts).innerHTML,
  };
}

// `drawing` gives the name of the file, and an SVG element that needs no style sheet.
export function saveButtons(drawing) {
  return Object.entries({ SVG: asSvg, PNG: asPng }).map(([format, encode]) =>
    button(
      format,
      async () => {
        const [name, element] = drawing();
        html("a", { href: await encode(element), download: `${name}.${format.toLowerCase()}` }).click();
      },
      { "aria-label": `Save as ${format}` },
    ),
  );
}

function asSvg(element) {
  const text = new XMLSerializer().serializeToString(element).toWellFormed();
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

async function asPng(element) {
  const image = html("img", { src: asSvg(element) });
  await image.decode();
  const canvas = html("canvas", { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}
