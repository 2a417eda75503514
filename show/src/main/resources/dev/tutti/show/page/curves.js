// Predicted time against size, on logarithmic axes, with a line for each drawing.

import { drawings } from "tutti/data.js";
import {
  byId,
  getPointerPosition,
  html,
  measureText,
  observeWidth,
  replaceChildren,
  svg,
} from "tutti/dom.js";
import { selectDrawing, state, subscribe } from "tutti/state.js";
import { clamp, formatBytes, formatDuration } from "tutti/units.js";

const [LEFT, TOP, HEIGHT, RIGHT_MARGIN] = [60, 14, 220, 30];
const COLORS = ["send", "reduce", "receive", "copy"];
const DASHES = ["none", "7 4", "2 3"];
const SAMPLES_PER_DOUBLING = 4;

const element = byId("curves");
const allSeries = drawings
  .map((drawing, i) => ({
    drawing,
    points: drawing.curve.filter(({ nanos }) => nanos > 0),
    color: COLORS[i % COLORS.length],
    dashes: DASHES[i % DASHES.length],
  }))
  .filter(({ points }) => points.length > 0);
const allPoints = allSeries.flatMap(({ points }) => points);
const sizes = [...new Set(allPoints.map(({ bytes }) => bytes))].sort((a, b) => a - b);
const powers = allPoints.map(({ nanos }) => Math.log10(nanos));
const [lowPower, highPower] = [
  Math.floor(Math.min(...powers)),
  Math.floor(Math.max(...powers)) + 1,
];

/** The size at which the readout shows the times. */
let readoutBytes = sizes[0];

const getPlotWidth = () => Math.max(200, element.clientWidth - LEFT - RIGHT_MARGIN);
const getDoublingCount = () => Math.log2(sizes.at(-1) / sizes[0]);
const toX = (bytes) => LEFT + (getPlotWidth() * Math.log2(bytes / sizes[0])) / getDoublingCount();
const toY = (nanos) => TOP + (HEIGHT * (highPower - Math.log10(nanos))) / (highPower - lowPower);
const getClassName = ({ drawing, color }) =>
  `series ${color}${drawing === state.drawing ? " selected" : ""}`;

/** The model's time is nearly linear in the size. Returns NaN outside the simulated sizes. */
function interpolateTime({ points }, bytes) {
  const index = points.findIndex((point) => point.bytes >= bytes);
  const [low, high] = [points[index - 1], points[index]];
  if (high?.bytes === bytes) return high.nanos;
  if (!low) return Number.NaN;
  return low.nanos + ((high.nanos - low.nanos) * (bytes - low.bytes)) / (high.bytes - low.bytes);
}

/** The sizes at which the selected drawing's curve crosses another. */
function findCrossings() {
  const selected = allSeries.find(({ drawing }) => drawing === state.drawing);
  if (!selected) return [];
  const crossings = allSeries.flatMap((other) => {
    const gaps = sizes
      .map((bytes) => ({
        bytes,
        gap: interpolateTime(selected, bytes) - interpolateTime(other, bytes),
      }))
      .filter(({ gap }) => Math.abs(gap) > 1e-6);
    return gaps.slice(1).flatMap((high, i) => {
      const low = gaps[i];
      if (Math.sign(low.gap) === Math.sign(high.gap)) return [];
      const bytes = low.bytes + ((high.bytes - low.bytes) * low.gap) / (low.gap - high.gap);
      const [faster, slower] = high.gap < 0 ? [selected, other] : [other, selected];
      return { bytes, nanos: interpolateTime(selected, bytes), faster, slower };
    });
  });
  return crossings.sort((a, b) => a.bytes - b.bytes);
}

function drawSeries(series) {
  const { drawing, points, dashes } = series;
  const length = 1 + Math.round(SAMPLES_PER_DOUBLING * getDoublingCount());
  const line = Array.from({ length }, (_, i) => sizes[0] * 2 ** (i / SAMPLES_PER_DOUBLING))
    .filter((bytes) => interpolateTime(series, bytes) > 0)
    .map((bytes, i) => `${i ? "L" : "M"}${toX(bytes)},${toY(interpolateTime(series, bytes))}`);
  return svg(
    "g",
    { class: getClassName(series), click: () => selectDrawing(drawing) },
    svg("path", { d: line.join(""), "stroke-dasharray": dashes }),
    points.map(({ bytes, nanos }) => svg("circle", { cx: toX(bytes), cy: toY(nanos), r: 3 })),
  );
}

/** A label that would overlap the previous one is left to the list under the plot. */
function drawCrossings(crossings) {
  let labelEnd = 0;
  return crossings.map(({ bytes, nanos }) => {
    const [x, y, text] = [toX(bytes), toY(nanos), `≈ ${formatBytes(Math.round(bytes))}`];
    const halfWidth = measureText(text) / 2;
    const labelX = Math.min(x, element.clientWidth - halfWidth);
    const hasLabel = labelX - halfWidth > labelEnd;
    if (hasLabel) labelEnd = labelX + halfWidth;
    return svg(
      "g",
      { class: "crossing" },
      svg("circle", { cx: x, cy: y, r: 6 }),
      hasLabel && svg("text", { class: "crossing-label", x: labelX, y: Math.max(8, y - 16) }, text),
    );
  });
}

function drawReadout() {
  element.querySelector(".cursor").setAttribute("d", `M${toX(readoutBytes)},${TOP}v${HEIGHT}`);
  const createRow = (series, index) => {
    const nanos = interpolateTime(series, readoutBytes);
    const swatch = svg("path", { d: "M0,5h28", "stroke-dasharray": series.dashes });
    return html(
      "tr",
      {
        class: series.drawing === state.drawing ? "selected" : "",
        click: () => selectDrawing(series.drawing),
      },
      html(
        "th",
        { class: "text" },
        svg("svg", { class: getClassName(series), width: 28, height: 10 }, swatch),
        html("button", { type: "button", class: "link", "data-key": index }, series.drawing.title),
      ),
      html("td", {}, Number.isNaN(nanos) ? "not supported" : formatDuration(nanos)),
    );
  };
  replaceChildren(
    byId("curve-readout"),
    html(
      "thead",
      {},
      html("tr", {}, html("td", {}), html("th", {}, `At ${formatBytes(readoutBytes)}`)),
    ),
    html("tbody", {}, allSeries.map(createRow)),
  );
}

function draw() {
  const decades = Array.from({ length: highPower - lowPower + 1 }, (_, i) => 10 ** (lowPower + i));
  const crossings = findCrossings();
  replaceChildren(
    element,
    decades.flatMap((nanos) => [
      svg("path", { class: "grid", d: `M${LEFT},${toY(nanos)}h${getPlotWidth()}` }),
      svg("text", { class: "tick end", x: LEFT - 8, y: toY(nanos) }, formatDuration(nanos)),
    ]),
    sizes.map((bytes) =>
      svg("text", { class: "tick", x: toX(bytes), y: TOP + HEIGHT + 16 }, formatBytes(bytes)),
    ),
    svg("path", { class: "cursor" }),
    allSeries.map(drawSeries),
    drawCrossings(crossings),
  );
  replaceChildren(
    byId("crossings"),
    crossings.map(({ bytes, faster, slower }) =>
      html(
        "li",
        {},
        `From about ${formatBytes(Math.round(bytes))}, ${faster.drawing.title} is faster than ${slower.drawing.title}.`,
      ),
    ),
  );
  drawReadout();
}

function moveReadout(bytes) {
  readoutBytes = clamp(Math.round(bytes), sizes[0], sizes.at(-1));
  drawReadout();
}

export function mountCurves() {
  if (sizes.length < 2) return;
  byId("scaling").hidden = false;
  element.setAttribute("height", TOP + HEIGHT + 26);
  element.addEventListener("pointermove", (event) => {
    const doublings =
      ((getPointerPosition(element, event).x - LEFT) / getPlotWidth()) * getDoublingCount();
    moveReadout(
      sizes[0] * 2 ** (Math.round(doublings * SAMPLES_PER_DOUBLING) / SAMPLES_PER_DOUBLING),
    );
  });
  element.addEventListener("keydown", (event) => {
    const factor = { ArrowLeft: 0.5, ArrowRight: 2 }[event.key];
    if (!factor || event.altKey) return;
    event.preventDefault();
    moveReadout(readoutBytes * factor);
  });
  subscribe(["drawing"], draw);
  observeWidth(element, draw);
}
