// The traffic matrix: a row for each sender, a column for each receiver.

import { byId, getPointerPosition, replaceChildren, svg } from "tutti/dom.js";
import { selectRank, state, subscribe } from "tutti/state.js";
import { clamp, formatBytes, formatCount, formatRanks } from "tutti/units.js";

/** With more ranks than this, a cell sums the links between two ranges of ranks. */
const MAX_CELLS_PER_SIDE = 64;
const MARGIN = 44;
const TOP_MARGIN = 30;
const LABEL_SPACING_PER_DIGIT = 9;

const element = byId("traffic");
let matrix = null;

function computeMatrix() {
  const { ranks, traffic } = state.drawing;
  const ranksPerCell = 2 ** Math.max(0, Math.ceil(Math.log2(ranks.length / MAX_CELLS_PER_SIDE)));
  const cells = new Map();
  for (const link of traffic) {
    const [row, column] = [link.from, link.to].map((rank) => Math.floor(rank / ranksPerCell));
    const key = `${row},${column}`;
    if (!cells.has(key)) cells.set(key, { row, column, bytes: 0, messages: 0 });
    cells.get(key).bytes += link.bytes;
    cells.get(key).messages += link.messages;
  }
  const size = clamp(Math.round(0.27 * innerHeight), 100, 232);
  const maxBytes = Math.max(0, ...cells.values().map(({ bytes }) => bytes));
  const cellCount = Math.ceil(ranks.length / ranksPerCell);
  return { cells, ranksPerCell, size, maxBytes, cellCount, side: size / cellCount };
}

function formatCellRanks(index) {
  const first = index * matrix.ranksPerCell;
  const length = Math.min(matrix.ranksPerCell, state.drawing.ranks.length - first);
  return formatRanks(Array.from({ length }, (_, i) => first + i));
}

function showReading(cell) {
  const { ranksPerCell, maxBytes } = matrix;
  const scale = ranksPerCell > 1 ? ` A cell has ${ranksPerCell} × ${ranksPerCell} ranks.` : "";
  byId("traffic-reading").textContent = cell
    ? `${formatCellRanks(cell.row)} → ${formatCellRanks(cell.column)}: ${formatBytes(cell.bytes)} in ${formatCount(cell.messages, "message")}`
    : `The strongest colour is ${formatBytes(maxBytes)}.${scale}`;
}

function drawLabels() {
  const { side, cellCount, ranksPerCell, size } = matrix;
  const spacing = 4 + LABEL_SPACING_PER_DIGIT * `${state.drawing.ranks.length - 1}`.length;
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(spacing / side)));
  const indices = Array.from({ length: Math.ceil(cellCount / stride) }, (_, i) => i * stride);
  return [
    ...indices.flatMap((index) => [
      svg(
        "text",
        { class: "tick", x: MARGIN + (index + 0.5) * side, y: TOP_MARGIN - 8 },
        index * ranksPerCell,
      ),
      svg(
        "text",
        { class: "tick end", x: MARGIN - 5, y: TOP_MARGIN + (index + 0.5) * side },
        index * ranksPerCell,
      ),
    ]),
    svg("text", { class: "tick", x: MARGIN + size / 2, y: 7 }, "to rank"),
    svg(
      "text",
      { class: "tick", transform: `translate(7,${TOP_MARGIN + size / 2}) rotate(-90)` },
      "from rank",
    ),
  ];
}

function draw() {
  matrix = computeMatrix();
  const { cells, side, size, maxBytes } = matrix;
  const width = side > 8 ? side - 1 : side;
  const drawCell = ({ row, column, bytes }) =>
    svg("rect", {
      class: "traffic-cell",
      x: MARGIN + column * side,
      y: TOP_MARGIN + row * side,
      width,
      height: width,
      "fill-opacity": 0.35 + (0.65 * bytes) / (maxBytes || 1),
    });
  element.setAttribute("height", TOP_MARGIN + size + 6);
  replaceChildren(
    element,
    svg("rect", { class: "current", x: MARGIN, y: TOP_MARGIN, width: size, height: size }),
    [...cells.values()].map(drawCell),
    drawLabels(),
  );
  showReading();
}

function findCellAt(event) {
  const { x, y } = getPointerPosition(element, event);
  const [row, column] = [y - TOP_MARGIN, x - MARGIN].map((pixels) =>
    Math.floor(pixels / matrix.side),
  );
  return matrix.cells.get(`${row},${column}`);
}

export function mountTraffic() {
  element.addEventListener("pointermove", (event) => showReading(findCellAt(event)));
  element.addEventListener("pointerleave", () => showReading());
  element.addEventListener("click", (event) => {
    const cell = findCellAt(event);
    if (cell) selectRank(cell.row * matrix.ranksPerCell);
  });
  subscribe(["drawing"], draw);
  addEventListener("resize", draw);
}
