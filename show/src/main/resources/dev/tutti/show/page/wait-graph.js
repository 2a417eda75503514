// The wait-for graph of a job that hangs or has failed, and its unmatched messages.

import { byId, createLink, html, observeWidth, replaceChildren, svg } from "tutti/dom.js";
import { openOperation, state, subscribe } from "tutti/state.js";
import { formatBytes, formatCount, formatRanks } from "tutti/units.js";
import { Graph, layout } from "tutti/vendor/dagre.esm.js";

/** A larger graph is listed without arrows; each group still names the ranks that it waits for. */
const MAX_LAID_OUT_GROUPS = 64;
const MAX_LISTED_HOSTS = 3;
const GAP = 30;
const BOX_WIDTHS = [270, 190];

const element = byId("wait-graph");

/** A group that waits for nobody else, or that is part of a cycle. */
const isCause = ({ successors, awaitsAnyRank, inCycle }) =>
  inCycle || (successors.length === 0 && !awaitsAnyRank);

const createCall = ({ operation, call, site }, rank) => [
  createLink(`#${operation} ${call}`, () => openOperation(operation, rank)),
  site !== undefined && html("code", { class: "call-site" }, ` at ${site}`),
];

function formatHosts(ranks) {
  const { hosts } = state.drawing.job;
  if (new Set(hosts.filter(Boolean)).size < 2) return "";
  const names = [...new Set(ranks.map((rank) => hosts[rank] || "an unknown host"))];
  return ` on ${names.length > MAX_LISTED_HOSTS ? `${names.length} hosts` : names.join(", ")}`;
}

function formatStatus({ ranks, calls, pendingCount, awaited, awaitsAnyRank }) {
  const isSingular = ranks.length === 1;
  if (pendingCount === 0)
    return `${isSingular ? "is" : "are"} in no recorded call${calls.length > 0 ? "; the last was" : ""}`;
  const targets = [awaited.length > 0 && formatRanks(awaited), awaitsAnyRank && "any rank"].filter(
    Boolean,
  );
  return `${isSingular ? "waits" : "wait"} ${targets.length > 0 ? `for ${targets.join(" or ")} ` : ""}in`;
}

function createBox(group) {
  const { ranks, calls, pendingCount, inCycle } = group;
  return html(
    "div",
    { class: `wait-group${isCause(group) ? " cause" : ""}` },
    html(
      "p",
      {},
      html("strong", {}, formatRanks(ranks)),
      `${formatHosts(ranks)} ${formatStatus(group)}`,
    ),
    calls.map((call) => html("p", {}, createCall(call, ranks[0]))),
    pendingCount > calls.length && html("p", {}, `and ${pendingCount - calls.length} more`),
    inCycle && html("p", { class: "error" }, "in a cycle"),
  );
}

function computeLayout(groups, boxes, rankdir, width) {
  const graph = new Graph().setGraph({
    rankdir,
    ranksep: GAP,
    nodesep: GAP / 2,
    marginx: 2,
    marginy: 2,
  });
  for (const box of boxes) box.style.width = `${width}px`;
  for (const [id, box] of boxes.entries()) graph.setNode(id, { width, height: box.offsetHeight });
  for (const [id, { successors }] of groups.entries())
    for (const to of successors) graph.setEdge(id, to, {});
  layout(graph);
  return graph;
}

/** Prefers a horizontal layout, which leaves the first screen for the rest of the page. */
function selectLayout(groups, boxes) {
  for (const width of BOX_WIDTHS) {
    const graph = computeLayout(groups, boxes, "LR", width);
    if (graph.graph().width <= element.clientWidth) return graph;
  }
  return computeLayout(groups, boxes, "TB", Math.min(2 * BOX_WIDTHS[0], element.clientWidth / 2));
}

function drawEdges(graph, width, height) {
  const arrowhead = svg(
    "marker",
    {
      id: "wait-arrowhead",
      viewBox: "0 -3 7 6",
      refX: 7,
      markerWidth: 6,
      markerHeight: 6,
      orient: "auto",
    },
    svg("path", { d: "M0,-3L7,0L0,3z" }),
  );
  const drawEdge = (edge) =>
    svg("polyline", {
      class: "wait-edge",
      points: graph
        .edge(edge)
        .points.map(({ x, y }) => `${x},${y}`)
        .join(" "),
      "marker-end": "url(#wait-arrowhead)",
    });
  return svg("svg", { width, height }, arrowhead, graph.edges().map(drawEdge));
}

function drawGraph() {
  const groups = state.drawing.job?.waits ?? [];
  const boxes = groups.map(createBox);
  const canvas = html("div", { class: "wait-canvas" });
  replaceChildren(element, canvas);
  canvas.append(
    ...boxes.filter((box) => box.matches(".cause")),
    ...boxes.filter((box) => !box.matches(".cause")),
  );
  if (groups.length === 0 || groups.length > MAX_LAID_OUT_GROUPS) return;
  const graph = selectLayout(groups, boxes);
  const [width, height] = [graph.graph().width + 4, graph.graph().height + GAP / 2];
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  canvas.prepend(drawEdges(graph, width, height));
  for (const [id, box] of boxes.entries()) {
    const node = graph.node(id);
    const [left, top] = [node.x - node.width / 2, node.y - node.height / 2];
    Object.assign(box.style, { position: "absolute", left: `${left}px`, top: `${top}px` });
  }
  const cause = canvas.querySelector(".cause");
  if (cause) element.scrollTop = cause.offsetTop + cause.offsetHeight + GAP - element.clientHeight;
}

function drawMessages({ unmatched, unmatchedCount }) {
  const createItem = ({ from, to, bytes, call }) =>
    html(
      "li",
      {},
      `${formatBytes(bytes)} from rank ${from} to rank ${to}, sent by `,
      createCall(call, from),
    );
  const shown =
    unmatched.length < unmatchedCount ? `, of which these are the first ${unmatched.length}` : "";
  replaceChildren(
    byId("unmatched"),
    unmatchedCount > 0 && [
      html("h3", {}, `${formatCount(unmatchedCount, "message")} that nothing has matched${shown}`),
      html("ul", {}, unmatched.map(createItem)),
    ],
  );
}

export function mountWaitGraph() {
  subscribe(["drawing"], () => {
    const { job } = state.drawing;
    byId("hang").hidden = !job || job.waits.length + job.unmatchedCount === 0;
    if (byId("hang").hidden) return;
    byId("hang").querySelector("h2").hidden = job.waits.length === 0;
    drawGraph();
    drawMessages(job);
  });
  observeWidth(byId("hang"), drawGraph);
}
