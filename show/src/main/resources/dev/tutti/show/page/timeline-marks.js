// Draws the timeline. Shapes of one CSS class share an SVG path, so tens of thousands redraw quickly.

import { formatName, formatPeer, getCategory } from "tutti/data.js";
import { measureText, svg } from "tutti/dom.js";
import { getRootDrawing, getSelectedStepIndex, getStep, state } from "tutti/state.js";
import {
  AXIS_HEIGHT,
  getPixelRange,
  getRowCenter,
  isVisible,
  RIGHT_MARGIN,
  toX,
  toY,
  view,
} from "tutti/timeline-view.js";
import { computeLabelStride, computeTicks, formatDuration } from "tutti/units.js";

/** With more arrows than this in view, all but the current rank's are thin and have no head. */
const MAX_DETAILED_ARROWS = 400;
const MIN_LABELED_HEIGHT = 13;
const MIN_LABELED_WIDTH = 16;
const MAX_HOST_LENGTH = 24;

const formatPoint = (x, y) => `${Math.round(10 * x) / 10},${Math.round(10 * y) / 10}`;
const getBox = ({ rank, step }) => view.placement.lanes[rank][step];
const getBottom = () => toY(state.drawing.ranks.length - 0.5);

/** Collects outlines by their CSS class. */
class Paths extends Map {
  add(className, outline) {
    this.set(className, (this.get(className) ?? "") + outline);
  }

  draw() {
    return [...this].map(([className, d]) => svg("path", { class: className, d }));
  }
}

function getBoxPath(box, padding = 0) {
  const [left, right] = getPixelRange(box);
  const height = view.barHeight + 2 * padding;
  const width = Math.round(10 * (right - left + 2 * padding)) / 10;
  return `M${formatPoint(left - padding, getRowCenter(box) - height / 2)}h${width}v${height}h-${width}z`;
}

function getDimClass(step, nanos) {
  const isLater = Math.min(nanos, state.drawing.extent) > state.time;
  return isLater || state.highlighted?.has(step) === false ? " dimmed" : "";
}

/** Draws the first of `texts` that fits between two x coordinates, or returns false. */
function drawLabel(texts, left, right, y, className) {
  const from = Math.max(left, view.left);
  if (right - from < MIN_LABELED_WIDTH) return false;
  const text = texts().find((each) => each && measureText(each) + 4 < right - from);
  return text !== undefined && svg("text", { x: (from + right) / 2, y, class: className }, text);
}

const listLabels = (step) =>
  getCategory(step) === "operation"
    ? [step.action, step.action.split("(")[0], step.action.split(" ")[0]]
    : [formatName(step), formatPeer(step)];

function drawSteps(critical) {
  const [paths, outlines, labels] = [new Paths(), new Paths(), []];
  const sinkHeight = view.barHeight * (view.placement.rowCount + 0.5);
  for (const box of view.placement.lanes.flat()) {
    if (!isVisible(box.left, box.right)) continue;
    const { step } = box;
    const dimClass = getDimClass(step, box.left);
    const [left, right] = getPixelRange(box);
    if (getCategory(step) === "join") {
      outlines.add(
        `sink${dimClass}`,
        `M${formatPoint(left, toY(box.rank) - sinkHeight / 2)}v${sinkHeight}`,
      );
      continue;
    }
    const finishedClass = right - left > 4 ? "step outlined" : "step";
    const className = step.unfinished ? "unfinished" : finishedClass;
    paths.add(`${className} ${getCategory(step)}${dimClass}`, getBoxPath(box));
    if (critical.has(step)) outlines.add(`critical${dimClass}`, getBoxPath(box));
    if (view.barHeight >= MIN_LABELED_HEIGHT && !box.overlaps) {
      const labelClass = `label${step.unfinished ? "" : " on-color"}${dimClass}`;
      labels.push(drawLabel(() => listLabels(step), left, right, getRowCenter(box), labelClass));
    }
  }
  return [...paths.draw(), ...outlines.draw(), ...labels];
}

function getArrowheadPath(x1, y1, x2, y2, length) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const getCorner = (offsetAngle) =>
    formatPoint(
      x2 - length * Math.cos(angle + offsetAngle),
      y2 - length * Math.sin(angle + offsetAngle),
    );
  return `M${formatPoint(x2, y2)}L${getCorner(0.38)}L${getCorner(-0.38)}z`;
}

function getVisibleMessages() {
  return view.placement.lanes
    .flat()
    .filter(({ step }) => getCategory(step) === "send" && step.message?.partner !== undefined)
    .map((send) => ({
      send,
      receive: getBox({ rank: send.step.peers[0], step: send.step.message.partner }),
    }))
    .filter(({ send, receive }) => !receive.step.unfinished && isVisible(send.left, receive.right));
}

function drawMessages(critical) {
  const [plain, bold] = [new Paths(), new Paths()];
  const shown = getVisibleMessages();
  for (const { send, receive } of shown) {
    const edge = (Math.sign(receive.rank - send.rank) * view.barHeight) / 2;
    const departure = (send.left + Math.min(send.right, receive.left)) / 2;
    const ends = [
      toX(departure),
      getRowCenter(send) + edge,
      toX(receive.left),
      getRowCenter(receive) - edge,
    ];
    const dimClass = getDimClass(send.step, departure) || getDimClass(receive.step, departure);
    let style = shown.length > MAX_DETAILED_ARROWS && send.rank !== state.rank ? " dense" : "";
    if (state.block && !dimClass) style = " route";
    else if (critical.get(send.step) === receive.step) style = " critical";
    const isBold = style === " route" || style === " critical";
    const paths = isBold ? bold : plain;
    const className = `message${style}${dimClass}`;
    paths.add(className, `M${formatPoint(ends[0], ends[1])}L${formatPoint(ends[2], ends[3])}`);
    if (style !== " dense")
      paths.add(`${className} head`, getArrowheadPath(...ends, isBold ? 7 : 6));
  }
  return [...plain.draw(), ...bold.draw()];
}

function drawOverlays() {
  const paths = new Paths();
  const crosses = [];
  const faulty = new Set(state.drawing.findings.flatMap(({ steps }) => steps.map(getBox)));
  const hasRoomForCrosses = view.laneHeight > view.barHeight * view.placement.rowCount + 20;
  for (const box of faulty) {
    if (!isVisible(box.left, box.right)) continue;
    paths.add("fault", getBoxPath(box, view.barHeight > 6 ? 2 : 0));
    const [left, right] = getPixelRange(box);
    if (hasRoomForCrosses && (right - left > MIN_LABELED_WIDTH || faulty.size < 100)) {
      const y = getRowCenter(box) - view.barHeight / 2 - 4;
      crosses.push(svg("text", { class: "cross", x: left + 3, y }, "✕"));
    }
  }
  const selected = getBox({ rank: state.rank, step: getSelectedStepIndex() });
  if (selected && isVisible(selected.left, selected.right))
    paths.add("selection", getBoxPath(selected, 3));
  if (state.time < state.drawing.extent)
    paths.add("cursor", `M${formatPoint(toX(state.time), AXIS_HEIGHT)}V${getBottom()}`);
  return [...paths.draw(), ...crosses];
}

/** Shades the times for which a lane has no data, and marks where a rank is in the operation. */
function drawBackground() {
  const { ranks, extent } = state.drawing;
  const [paths, labels] = [new Paths(), []];
  const shade = (className, range, top, bottom, text, labelY) => {
    if (!isVisible(range.left, range.right)) return;
    const [left, right] = getPixelRange(range);
    paths.add(className, `M${formatPoint(left, top)}H${right}V${bottom}H${left}z`);
    if (bottom - top >= MIN_LABELED_HEIGHT)
      labels.push(drawLabel(() => [text], left, right, labelY, "tick"));
  };
  ranks.forEach(({ omittedUntil, enteredAt, steps }, rank) => {
    if (omittedUntil !== undefined) {
      const range = { left: 0, right: omittedUntil };
      shade("omitted", range, toY(rank - 0.5), toY(rank + 0.5), "history omitted", toY(rank));
    }
    const exit = steps.reduce((last, { end }) => Math.max(last, end ?? extent), 0);
    if (enteredAt !== undefined && isVisible(enteredAt, exit)) {
      const [left, right] = getPixelRange({ left: enteredAt, right: exit });
      paths.add("entered", `M${formatPoint(left, toY(rank))}H${right}`);
    }
  });
  if (view.placement.hasMargin)
    shade(
      "margin",
      { left: extent, right: view.placement.width },
      0,
      getBottom(),
      "never started",
      12,
    );
  return [...paths.draw(), ...labels];
}

/** The hosts by rank, or nothing if there is only one. */
function listHosts() {
  const hosts = getRootDrawing().job?.hosts ?? [];
  return new Set(hosts.filter(Boolean)).size > 1 ? hosts : [];
}

/** A label names its host if that differs from the host of the label `stride` ranks before it. */
export function listLaneLabels(stride) {
  const hosts = listHosts();
  return state.drawing.ranks.map((_, rank) => {
    if (!hosts[rank] || hosts[rank] === hosts[rank - stride]) return `rank ${rank}`;
    const host = hosts[rank].split(".")[0];
    return `${host.length > MAX_HOST_LENGTH ? `…${host.slice(-MAX_HOST_LENGTH)}` : host}: rank ${rank}`;
  });
}

function drawRankAxis() {
  const { ranks, findings } = state.drawing;
  const faultyRanks = new Set(findings.flatMap((finding) => finding.ranks));
  const stride = computeLabelStride(view.laneHeight);
  const hosts = listHosts();
  const labels = listLaneLabels(stride);
  const paths = new Paths();
  const marks = ranks.flatMap((_, rank) => {
    paths.add("grid", `M${view.left},${toY(rank)}h${view.width}`);
    if (rank > 0 && hosts[rank] !== hosts[rank - 1])
      paths.add("host-boundary", `M0,${toY(rank - 0.5)}h${view.left + view.width}`);
    const isFaulty = faultyRanks.has(rank);
    const label = { class: `tick end${isFaulty ? " error" : ""}`, x: view.left - 8, y: toY(rank) };
    return [
      isFaulty &&
        svg("rect", {
          class: "rank-fault",
          y: toY(rank - 0.45),
          width: 3,
          height: 0.9 * view.laneHeight,
        }),
      rank % stride === 0 && svg("text", label, labels[rank]),
    ];
  });
  const current = { x: 0, y: toY(state.rank - 0.5), width: "100%", height: view.laneHeight };
  return [svg("rect", { class: "current", ...current }), ...paths.draw(), ...marks];
}

function drawTimeAxis() {
  const digits = 3 + Math.ceil(Math.log10(view.to / (view.to - view.from)));
  const { extent } = state.drawing;
  const ticks = computeTicks(view.from, view.to, view.width / (60 + 10 * digits));
  return ticks
    .filter((nanos) => !view.placement.hasMargin || nanos < extent)
    .flatMap((nanos) => {
      const text = nanos ? formatDuration(nanos, digits) : "0";
      const x = Math.min(toX(nanos), view.left + view.width + RIGHT_MARGIN - measureText(text) / 2);
      return [
        svg("path", {
          class: "grid",
          d: `M${formatPoint(toX(nanos), AXIS_HEIGHT - 4)}V${getBottom()}`,
        }),
        svg("text", { class: "tick time", x, y: 12 }, text),
      ];
    });
}

/** Returns the children of the timeline's element. */
export function drawMarks(height) {
  // The critical path would compete with a highlighted route or call.
  const path = state.highlighted ? [] : state.drawing.criticalPath.map(getStep);
  const critical = new Map(path.map((step, i) => [step, path[i + 1]]));
  const clip = { x: view.left - 4, width: view.width + RIGHT_MARGIN, height };
  const viewBox = `${clip.x} 0 ${clip.width} ${height}`;
  return [
    ...drawRankAxis(),
    ...drawTimeAxis(),
    svg(
      "svg",
      { ...clip, viewBox },
      drawBackground(),
      drawSteps(critical),
      drawMessages(critical),
      drawOverlays(),
    ),
  ];
}
