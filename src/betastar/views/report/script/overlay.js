// What follows the reader in a figure: the selected methods, and the marks of β and of the thresholds.

import { svg } from "./dom.js";
import { COLOURS, drawShape, stroke, text } from "./drawing.js";
import { FONT_SIZE, LINE_HEIGHT, shortened, textWidth } from "./lettering.js";
import { clamp, mean } from "./numbers.js";
import { betaText, placeOfBeta } from "./ranking.js";
import { missesText } from "./words.js";

const SETTING = { colour: "accent", style: "bold", size: 10 };

// These methods' marks again, stronger and named.
export function drawSelection(panel, methods) {
  const taken = dotsOf(panel, methods);
  return methods.map((method) => {
    const marks = panel.marks.filter((mark) => mark.method === method).map(strengthened);
    if (!marks.length) return null;
    const shapes = marks.map((mark) => [
      mark.kind === "Line" && drawShape(panel, haloOf(mark)),
      drawShape(panel, outlined(mark)),
    ]);
    return svg(
      "g",
      { class: "selected" },
      shapes,
      marks.map((mark) => stepValues(panel, mark)),
      nameOf(panel, marks[0], taken),
    );
  });
}

function strengthened(mark) {
  const colour = mark.colour === "grey" ? "ink" : mark.colour;
  return { ...mark, colour, width: Math.max(mark.width + 0.8, 2.6), radius: Math.max(mark.radius + 1, 4.4) };
}

// A filled area would hide the words on it.
function outlined(mark) {
  if (mark.kind !== "Area") return mark;
  return {
    ...mark,
    kind: "Line",
    x: [...mark.x, mark.x[0]],
    y: [...mark.y, mark.y[0]],
    colour: "ink",
    width: 2,
    dash: [],
  };
}

function haloOf(line) {
  return { ...line, colour: "paper", width: line.width + 2.5 };
}

// A rank is written beside each step that has room for it.
function stepValues({ across, down, box, along_beta }, { x, y, shape, colour }) {
  if (shape !== "steps" || !along_beta) return null;
  return x.slice(1).map((end, at) => {
    const [left, right] = [across(x[at]), across(end)];
    const height = down(y[at]) + (down(y[at]) > box.top + box.height - 14 ? -9 : 9);
    const look = { colour, size: 10, halo: true };
    return right - left > textWidth(`${y[at]}`) + 6 && text(`${y[at]}`, (left + right) / 2, height, look);
  });
}

// Beside the mark, or at the edge if the mark lies outside, and clear of all that is `taken`.
function nameOf({ across, down, box }, mark, taken) {
  const [x, y] = anchorOf(mark.x.map(across), mark.y.map(down), mark, box);
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  const isOutside = x < box.left - 1 || x > right + 1 || y < box.top - 1 || y > bottom + 1;
  const name = isOutside
    ? `${shortened(mark.method, box.width - 54)} (outside)`
    : shortened(mark.method, box.width - 4);
  const reach = [textWidth(name, "bold") / 2 + 2, LINE_HEIGHT / 2];
  const aside = [1, -1].map((side) => [side * (reach[0] + 8), 0]);
  const further = [2, -2, 3, -3, 4, -4, 5, -5].map((lines) => [0, -lines * LINE_HEIGHT]);
  const spots = [[0, -LINE_HEIGHT], [0, LINE_HEIGHT], ...aside, ...further].map(([dx, dy]) => ({
    x: clamp(x + dx, box.left + reach[0], right - reach[0]),
    y: clamp(y + dy, box.top + 6, bottom - 8),
    reach,
  }));
  const spot = spots.find((spot) => !taken.some((other) => overlap(spot, other))) ?? spots[0];
  taken.push(spot);
  const colour = mark.kind === "Area" ? "ink" : mark.colour;
  return text(name, spot.x, spot.y, { style: "bold", halo: true, colour }, { class: "named" });
}

function overlap(one, other) {
  const isNear = (axis, at) => Math.abs(one[axis] - other[axis]) < one.reach[at] + other.reach[at];
  return isNear("x", 0) && isNear("y", 1);
}

function dotsOf({ marks, across, down }, methods) {
  return marks
    .filter(({ kind, method }) => kind === "Dots" && methods.includes(method))
    .map(strengthened)
    .flatMap(({ x, y, radius }) =>
      x.map((_, at) => ({ x: across(x[at]), y: down(y[at]), reach: [radius + 1, radius + 1] })),
    );
}

// The middle of an area, and otherwise the point in view that is nearest a fifth of the way across.
function anchorOf(xs, ys, { kind, shape }, box) {
  if (kind === "Area") return [mean(xs), mean(ys) + 11];
  const wanted = box.left + box.width / 5;
  if (shape === "steps" && xs[0] <= wanted) return [wanted, ys[xs.findLastIndex((x) => x <= wanted)]];
  const isInView = (at) => ys[at] >= box.top && ys[at] <= box.top + box.height;
  const cost = (at) => Math.abs(xs[at] - wanted) + (isInView(at) ? 0 : 1000);
  const best = [...xs.keys()].reduce((one, other) => (cost(other) < cost(one) ? other : one));
  return [xs[best], ys[best]];
}

// `settings` has `beta`, and the `misses` that are allowed. Either may be undefined.
export function drawSettings(panel, settings, isNamed) {
  const tracks = panel.tracks.filter(({ control }) => settings[control] !== undefined);
  const marks = tracks.map((track) => drawTrack(panel, track, settings[track.control]));
  const isBeyond = marks.some((mark) => mark.getAttribute("cx") > panel.box.left + panel.box.width + 1);
  return [
    panel.along_beta && settings.beta !== undefined && drawBeta(panel, settings.beta, isNamed),
    marks,
    isNamed && marks.length > 0 && !panel.along_beta && drawRingsKey(panel, settings, isBeyond),
  ];
}

function drawRingsKey({ box }, { beta, misses }, isBeyond) {
  const setting = misses === undefined ? roughBeta(beta) : `cheapest with at most ${missesText(misses)}`;
  const words = `Ring: ${setting}${isBeyond ? ", beyond this edge →" : ""}`;
  return text(words, box.left + box.width, box.top - 14, { ...SETTING, align: "right", halo: true });
}

function roughBeta(beta) {
  return `β = ${betaText(Number(beta.toPrecision(4)))}`;
}

function drawBeta({ along_beta, across, box }, beta, isNamed) {
  const place = placeOfBeta(along_beta, beta);
  const x = across(place);
  return [
    stroke(`M${x},${box.top}v${box.height}`, "accent", 3, { class: "cursor", opacity: 0.55 }),
    isNamed && tag(roughBeta(beta), x, box.top + box.height - 7, place < 0.5 ? 1 : -1),
  ];
}

// To one `side` of x, on paper of its own: a line that ran through it would read as a minus sign.
function tag(words, x, y, side) {
  const width = (textWidth(words, "bold") * SETTING.size) / FONT_SIZE + 4;
  const centre = x + side * (2 + width / 2);
  const paper = { x: centre - width / 2, y: y - 6, width, height: 12, fill: COLOURS.paper };
  return [svg("rect", paper), text(words, centre, y, SETTING)];
}

function drawTrack({ across, down, clip }, { starts, x, y, colour }, setting) {
  const at = Math.max(
    starts.findLastIndex((start) => start <= setting),
    0,
  );
  const look = { fill: COLOURS[colour], "fill-opacity": 0.3, stroke: COLOURS[colour], "stroke-width": 1.5 };
  return svg("circle", {
    class: "cursor",
    cx: across(x[at]),
    cy: down(y[at]),
    r: 6.5,
    "clip-path": clip && `url(#${clip})`,
    ...look,
  });
}
