// Positions steps on a timeline. Concurrent steps get separate rows of a lane. Steps that never
// started have no time, and are listed in a margin after the end of the time axis.

import { getCategory } from "tutti/data.js";

const MAX_ROWS = 4;
/** The width of the margin, relative to that of the time axis. */
const MARGIN_RATIO = 0.4;
const MARGIN_WITHOUT_AXIS = 1000;

const cache = new WeakMap();

/** Puts each box in the first free row, or else in the row that is free first, and sets `overlaps`. */
function assignRows(boxes, maxRows) {
  const rowEnds = [];
  for (const box of boxes.sort((a, b) => a.left - b.left)) {
    const free = rowEnds.findIndex((end) => end <= box.left);
    if (free >= 0) box.row = free;
    else
      box.row = rowEnds.length < maxRows ? rowEnds.length : rowEnds.indexOf(Math.min(...rowEnds));
    box.overlaps = rowEnds[box.row] > box.left;
    rowEnds[box.row] = Math.max(box.right, rowEnds[box.row] ?? 0);
  }
  return rowEnds.length;
}

function computePlacement({ ranks, extent, source }) {
  const countUnstarted = ({ steps }) => steps.filter(({ start }) => start === undefined).length;
  const slotCount = ranks.reduce((most, lane) => Math.max(most, countUnstarted(lane)), 0);
  const marginWidth = slotCount === 0 ? 0 : extent * MARGIN_RATIO || MARGIN_WITHOUT_AXIS;
  const slotWidth = marginWidth / slotCount;
  let rowCount = 1;
  const lanes = ranks.map(({ steps }, rank) => {
    let slotEnd = extent;
    const boxes = steps.map((step, index) => {
      const box = { step, rank, index, row: 0, left: step.start, right: step.end ?? extent };
      if (step.start === undefined) {
        slotEnd += slotWidth;
        [box.left, box.right] = [slotEnd - 0.9 * slotWidth, slotEnd];
      }
      if (getCategory(step) === "join") box.left = box.right = (box.left + box.right) / 2;
      return box;
    });
    // Measured transfers can overlap; the model's processor executes one step at a time.
    if (source !== "model") {
      const bars = boxes.filter(({ step }) => getCategory(step) !== "join");
      rowCount = Math.max(rowCount, assignRows(bars, MAX_ROWS));
    }
    return boxes;
  });
  return { lanes, rowCount, hasMargin: slotCount > 0, width: extent + marginWidth || 1 };
}

/**
 * Returns `lanes`, with a box `{ step, rank, index, left, right, row }` for each step of each rank;
 * the `rowCount` of a lane; and the `width` of the time axis and the margin, in nanoseconds.
 */
export function getPlacement(drawing) {
  if (!cache.has(drawing)) cache.set(drawing, computePlacement(drawing));
  return cache.get(drawing);
}
