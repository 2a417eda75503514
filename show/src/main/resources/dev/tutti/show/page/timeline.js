// The timeline's size, zoom and selection.

import { getCategory } from "tutti/data.js";
import { byId, measureText, observeWidth, replaceChildren, scrollToY } from "tutti/dom.js";
import { addPanAndZoom } from "tutti/gestures.js";
import { getPlacement } from "tutti/placement.js";
import {
  followMessage,
  getSelectedStepIndex,
  openBar,
  selectRank,
  selectVertex,
  state,
  subscribe,
} from "tutti/state.js";
import { drawMarks, listLaneLabels } from "tutti/timeline-marks.js";
import {
  AXIS_HEIGHT,
  getPixelRange,
  getRowCenter,
  RIGHT_MARGIN,
  toY,
  view,
} from "tutti/timeline-view.js";
import { clamp, findMinimum } from "tutti/units.js";

const HIT_RADIUS = 6;
/** A sink has no width, so within this distance it takes precedence over the bars beside it. */
const SINK_HIT_RADIUS = 3;
const MAX_BAR_HEIGHT = 18;
const MIN_HEIGHT = 220;
const LEGEND_HEIGHT = 56;

const element = byId("timeline");
/** Each drawing keeps its visible range while another one is shown. */
const savedRanges = new WeakMap();
let frame = 0;

const getSpan = () => view.to - view.from;
const getMiddle = ({ left, right }) => (left + right) / 2;
const getDistance = ({ left, right }, at) => Math.max(left - at, at - right, 0);
const getSelectedBox = () => view.placement.lanes[state.rank][getSelectedStepIndex()];

/** Fits the lanes into the rest of the first screen, as far as they stay distinguishable. */
function updateSizes() {
  const { ranks } = state.drawing;
  const { rowCount } = view.placement;
  view.left =
    16 + Math.max(...listLaneLabels(1).map((label) => measureText(label.replaceAll(/\d/g, "0"))));
  view.width = Math.max(100, element.clientWidth - view.left - RIGHT_MARGIN);
  const top = element.getBoundingClientRect().top + scrollY + AXIS_HEIGHT;
  const height = Math.max(MIN_HEIGHT, innerHeight - top - LEGEND_HEIGHT);
  const maxLaneHeight = MAX_BAR_HEIGHT * (rowCount + (state.drawing.source === "run" ? 0.8 : 1.9));
  view.laneHeight = clamp(Math.floor(height / ranks.length), 2 + 2 * rowCount, maxLaneHeight);
  const gap = view.laneHeight > 40 && state.drawing.source !== "run" ? 1.5 : 0.6;
  view.barHeight = Math.min(MAX_BAR_HEIGHT, Math.floor(view.laneHeight / (rowCount + gap)));
}

function draw() {
  cancelAnimationFrame(frame);
  const height = toY(state.drawing.ranks.length - 0.5) + 4;
  element.setAttribute("height", height);
  replaceChildren(element, drawMarks(height));
}

function setTimeRange(from, span) {
  view.from = clamp(from, 0, view.placement.width - span);
  view.to = view.from + span;
  savedRanges.set(state.drawing, { from: view.from, to: view.to });
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

const getZoomedSpan = (factor) => clamp(getSpan() / factor, 1, view.placement.width);
const fit = () => setTimeRange(0, view.placement.width);

function zoom(factor, at) {
  const span = getZoomedSpan(factor);
  setTimeRange(view.from + ((at.x - view.left) / view.width) * (getSpan() - span), span);
}

/** Centers the selected step, or the cursor, or else the step that is nearest to the center. */
function zoomOnSelection(factor) {
  let center = view.from + getSpan() / 2;
  if (getSelectedBox()) center = getMiddle(getSelectedBox());
  else if (state.time < state.drawing.extent) center = state.time;
  else {
    const nearest = findMinimum(view.placement.lanes.flat(), (box) => getDistance(box, center));
    if (nearest) center = clamp(center, nearest.left, nearest.right);
  }
  const span = getZoomedSpan(factor);
  setTimeRange(center - span / 2, span);
}

function pan(dx, dy, byKey) {
  setTimeRange(view.from - (dx / view.width) * getSpan(), getSpan());
  if (byKey) scrollBy(0, -dy);
}

function revealRange(range) {
  if (range.right <= view.from || range.left >= view.to)
    setTimeRange(getMiddle(range) - getSpan() / 2, getSpan());
}

export const scrollToSelectedRank = () => scrollToY(element, toY(state.rank));

function findBoxAt(boxes, at) {
  const getPixelDistance = (box) => {
    const [left, right] = getPixelRange(box);
    return getDistance({ left, right }, at.x);
  };
  const isSink = ({ step }) => getCategory(step) === "join";
  const sinks = boxes.filter((box) => isSink(box) && getPixelDistance(box) <= SINK_HIT_RADIUS);
  // Several sinks can complete at one time. Each click selects the next.
  if (sinks.length > 0) return sinks[(sinks.indexOf(getSelectedBox()) + 1) % sinks.length];
  const getCost = (box) =>
    getPixelDistance(box) +
    (Math.abs(getRowCenter(box) - at.y) > view.barHeight / 2 ? HIT_RADIUS / 2 : 0);
  const nearest = findMinimum(boxes.toReversed(), getCost);
  return nearest && getCost(nearest) < HIT_RADIUS ? nearest : undefined;
}

function click(at) {
  const rank = Math.floor((at.y - AXIS_HEIGHT) / view.laneHeight);
  const boxes = view.placement.lanes[rank];
  if (!boxes) return;
  const box = at.x < view.left - 4 ? undefined : findBoxAt(boxes, at);
  if (!box) selectRank(rank);
  else if (!openBar(box.step, rank)) selectVertex({ rank, step: box.index });
}

/** Left and right go through a lane in order of time. Up and down keep the time. */
function moveSelection(dx, dy) {
  const current = getSelectedBox();
  const rank = clamp(state.rank + dy, 0, state.drawing.ranks.length - 1);
  const boxes = view.placement.lanes[rank].toSorted((a, b) => a.left - b.left);
  const time = current ? getMiddle(current) : view.from;
  const next =
    current && dy === 0
      ? boxes[clamp(boxes.indexOf(current) + dx, 0, boxes.length - 1)]
      : findMinimum(boxes, (box) => getDistance(box, time));
  if (next) selectVertex({ rank, step: next.index });
  else selectRank(rank);
  scrollToSelectedRank();
}

function followSelection() {
  if (!getSelectedBox() || openBar(getSelectedBox().step)) return;
  followMessage();
  scrollToSelectedRank();
}

export function mountTimeline() {
  const actions = { zoom, zoomOnSelection, pan, fit, click, moveSelection, followSelection };
  replaceChildren(byId("timeline-zoom"), addPanAndZoom(element, actions));
  subscribe(["drawing", "rank", "vertex", "highlighted", "time"], (changed) => {
    if (changed.includes("drawing")) {
      const placement = getPlacement(state.drawing);
      Object.assign(
        view,
        { placement, from: 0, to: placement.width },
        savedRanges.get(state.drawing),
      );
      updateSizes();
    } else if (changed.includes("time")) revealRange({ left: state.time, right: state.time });
    if (changed.includes("vertex") && getSelectedBox()) revealRange(getSelectedBox());
    draw();
  });
  observeWidth(element, () => {
    updateSizes();
    draw();
  });
}
