// Describes the selected vertex, or the provenance of the selected output block.

import { formatName, getCategory } from "tutti/data.js";
import { byId, createButton, createLink, html, replaceChildren } from "tutti/dom.js";
import {
  clearSelection,
  getProvenance,
  getProvenanceSteps,
  getStep,
  openBar,
  selectBlock,
  selectVertex,
  state,
  subscribe,
} from "tutti/state.js";
import { formatBytes, formatDuration } from "tutti/units.js";

const MAX_FORMULA_LENGTH = 2000;
const JOIN_DESCRIPTIONS = {
  "selective sink":
    "A selective sink moves no data. It completes when the steps that the algorithm lists for it have completed, and holds up only the steps that are placed after it. All other steps continue, which is how a window limits the messages in flight.",
  sink: "A sink moves no data. It completes when all steps written before it have completed, and holds up only the steps that are placed after it.",
  fence:
    "A fence moves no data. All steps written before it complete before any step written after it starts.",
  join: "A join moves no data. It stands for a sink or a fence, and completes when the steps before it have.",
};

const createStepLink = (text, at, form) => createLink(text, () => selectVertex(at, form));

/** Omits a field that has no value. */
const createField = (name, value) => (value ? [html("dt", {}, name), html("dd", {}, value)] : []);

/** The description of a sink or fence already gives the reason for each of its edges. */
function createEdgeList(title, edges, vertices, form, showsReasons) {
  const createItem = ({ step, reason }) =>
    html(
      "li",
      {},
      createStepLink(`#${step} ${formatName(vertices[step])}`, { rank: state.rank, step }, form),
      showsReasons && html("p", { class: "muted" }, reason),
    );
  return edges.length > 0 ? [html("h3", {}, title), html("ul", {}, edges.map(createItem))] : [];
}

function formatTime({ start, end, unfinished }) {
  if (start === undefined) return "never started";
  const outcome =
    end === undefined
      ? "never finished"
      : `${unfinished ? "failed after" : "for"} ${formatDuration(end - start)}`;
  return `from ${formatDuration(start, 4)}, ${outcome}`;
}

function describeBar(bar) {
  const canOpen = bar.operation !== undefined || bar.opens !== undefined;
  return [
    html("h2", {}, `Rank ${state.rank}, ${bar.action}`),
    html("dl", {}, createField("Call site", bar.location), createField("Time", formatTime(bar))),
    canOpen
      ? createLink("Open its steps", () => openBar(bar))
      : html("p", {}, "This saved picture does not contain its steps. Show the trace to see them."),
  ];
}

function describeVertex({ form, step }) {
  const lane = state.drawing.ranks[state.rank];
  const vertices = lane[form];
  const vertex = vertices[step];
  if (getCategory(vertex) === "operation") return describeBar(vertex);
  const { peers } = vertex;
  const isJoin = getCategory(vertex) === "join";
  const partner = vertex.message?.partner;
  const successors = vertices.flatMap(({ after }, other) =>
    after.filter((edge) => edge.step === step).map(({ reason }) => ({ step: other, reason })),
  );
  const sources = form === "steps" ? vertex.origins.map((each) => lane.written[each]) : [vertex];
  const locations = new Set(sources.flatMap(({ location }) => location ?? []));
  const otherEnd =
    partner === undefined
      ? vertex.message && "none"
      : createStepLink(`#${partner} on rank ${peers[0]}`, { rank: peers[0], step: partner });
  const fields = [
    createField("Kind", vertex.kind),
    createField("Source", [...locations].join(", ")),
    createField("In batch", vertex.label),
    createField("Peer", peers.length > 0 && `rank ${peers.join(", ")}`),
    createField("Other end", otherEnd),
    createField("Bytes", !isJoin && vertex.bytes.toLocaleString("en")),
    createField("Does", vertex.action && html("code", {}, vertex.action)),
    createField("Time", form === "steps" && formatTime(vertex)),
  ];
  return [
    html("h2", {}, `Rank ${state.rank}, #${step} as ${form === "steps" ? "compiled" : "written"}`),
    html("dl", {}, fields.flat()),
    isJoin && html("p", {}, JOIN_DESCRIPTIONS[vertex.kind]),
    ...createEdgeList("Waits for", vertex.after, vertices, form, !isJoin),
    ...createEdgeList("Holds up", successors, vertices, form, !isJoin),
  ];
}

/** Such as "((r0 ∘ r1) ∘ r2)": the parentheses show the order of the reductions. */
function formatExpression(values) {
  const texts = new Map();
  for (const value of values) {
    const operands = value.operands.map((each) => texts.get(state.drawing.values[each]));
    const text =
      operands.length === 2 ? `(${operands.join(" ∘ ")})` : (operands[0] ?? `r${value.rank}`);
    texts.set(
      value,
      text.length > MAX_FORMULA_LENGTH ? `${text.slice(0, MAX_FORMULA_LENGTH)}…` : text,
    );
  }
  return texts.get(values.at(-1));
}

function describeBlock(block) {
  const values = getProvenance(block.value);
  const reduced = values.some((value) => value.operands.length === 2);
  const hops = getProvenanceSteps(block).map((at) =>
    html("li", {}, createStepLink(`rank ${at.rank}: ${formatName(getStep(at))}`, at)),
  );
  return [
    html("h2", {}, `Rank ${state.rank}, ${block.memory}`),
    html("h3", {}, reduced ? "Reduced in this order" : "Holds"),
    html(
      "code",
      { id: "formula", title: block.holds },
      reduced ? formatExpression(values) : block.holds,
    ),
    block.expected !== undefined && html("h3", { class: "error" }, "✕ Expected"),
    block.expected !== undefined && html("code", { id: "expected" }, block.expected),
    html("h3", {}, hops.length > 0 ? "Came by" : "No step moved it"),
    html("ol", { id: "route" }, hops),
  ];
}

function createHint() {
  const text =
    state.drawing.source === "run"
      ? "Click an operation to see its steps."
      : "Click a step to see what it does, and why it waits.";
  const keys = [
    ["Arrows", "select a step"],
    ["Enter", "follow or open it"],
    ["Shift + arrows", "pan (or drag)"],
    ["+ − 0", "zoom in, out, to fit"],
    ["Ctrl + wheel", "zoom"],
    ["Escape", "clear the selection"],
  ];
  return [
    html("h2", {}, "Details"),
    html("p", { class: "muted" }, text),
    html(
      "dl",
      {},
      keys.flatMap(([key, action]) => createField(key, action)),
    ),
  ];
}

function formatBlock({ memory, value, expected }) {
  if (expected === undefined) return memory;
  return `✕ ${memory}${state.drawing.values[value].step === undefined ? " never written" : ""}`;
}

function drawBlocks() {
  const { blocks } = state.drawing.ranks[state.rank];
  const createBlockButton = (block, index) =>
    createButton(
      formatBlock(block),
      () => (block === state.block ? clearSelection() : selectBlock(block)),
      {
        "aria-pressed": block === state.block,
        title: formatBytes(block.bytes),
        "data-key": index,
        class: block.expected === undefined ? "" : "error",
      },
    );
  byId("blocks").hidden = blocks.length === 0;
  replaceChildren(
    byId("blocks"),
    html("span", { class: "muted" }, "Trace a block of its output:"),
    blocks.map(createBlockButton),
  );
}

export function mountInspector() {
  subscribe(["drawing", "rank", "block"], drawBlocks);
  subscribe(["drawing", "rank", "vertex", "block"], () => {
    const { vertex, block } = state;
    replaceChildren(
      byId("inspector"),
      vertex ? describeVertex(vertex) : block ? describeBlock(block) : createHint(),
    );
  });
}
