// The timeline's visible range, and the conversion of times and ranks to pixels.

import { getCategory } from "tutti/data.js";

export const RIGHT_MARGIN = 24;
export const AXIS_HEIGHT = 26;

/** The visible time range, and the sizes in pixels that it was last drawn at. */
export const view = {
  from: 0,
  to: 1,
  left: 0,
  width: 1,
  laneHeight: 1,
  barHeight: 1,
  placement: null,
};

export const toX = (nanos) =>
  view.left + ((nanos - view.from) / (view.to - view.from)) * view.width;
export const toY = (rank) => AXIS_HEIGHT + (rank + 0.5) * view.laneHeight;
export const isVisible = (start, end) => end >= view.from && start <= view.to;

/** The y of the center of a step's row within its lane. A sink spans all rows. */
export function getRowCenter({ step, rank, row }) {
  const offset = getCategory(step) === "join" ? 0 : row - (view.placement.rowCount - 1) / 2;
  return toY(rank) + offset * view.barHeight;
}

export function getPixelRange(box) {
  const left = Math.max(toX(box.left), 0);
  return [
    left,
    Math.max(Math.min(toX(box.right), view.left + view.width + RIGHT_MARGIN), left + 2),
  ];
}
