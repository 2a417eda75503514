// The timeline's legend, and the calls of a batch.

import { categories, getCategory } from "tutti/data.js";
import { byId, createButton, html, replaceChildren, svg } from "tutti/dom.js";
import { clearSelection, listCallNumbers, selectCall, state, subscribe } from "tutti/state.js";

const [SWATCH, LINE] = ["M2,1h18v10h-18z", "M1,6h20"];

const createEntry = (className, d, text) =>
  html("li", {}, svg("svg", { width: 22, height: 12 }, svg("path", { class: className, d })), text);

function drawLegend() {
  const { ranks, criticalPath, findings } = state.drawing;
  const steps = ranks.flatMap((lane) => lane.steps);
  const used = new Set([...steps, ...ranks.flatMap((lane) => lane.written)].map(getCategory));
  replaceChildren(
    byId("legend"),
    categories
      .filter(({ name }) => used.has(name))
      .map(({ name, label }) =>
        name === "join"
          ? createEntry("sink", "M11,0v12", label)
          : createEntry(`step ${name}`, SWATCH, label),
      ),
    used.has("send") && createEntry("message", LINE, "message"),
    state.block !== null && createEntry("message route", LINE, "route of the block"),
    !state.highlighted && criticalPath.length > 0 && createEntry("critical", LINE, "critical path"),
    ranks.some((lane) => lane.enteredAt !== undefined) &&
      createEntry("entered", LINE, "in the call"),
    ranks.some((lane) => lane.omittedUntil !== undefined) &&
      createEntry("omitted", SWATCH, "history omitted"),
    steps.some((step) => step.unfinished) &&
      createEntry("unfinished join", SWATCH, "never finished"),
    findings.some((finding) => finding.steps.length > 0) &&
      createEntry("fault", SWATCH, "at fault"),
  );
}

/** A call whose steps are all shared with other calls has only its number. */
function listCalls() {
  const labels = new Set(
    state.drawing.ranks.flatMap(({ steps }) => steps.flatMap(({ label }) => label ?? [])),
  );
  const calls = [];
  for (const label of labels) {
    const numbers = listCallNumbers(label);
    if (numbers.length === 1) calls[numbers[0]] = label;
    else for (const number of numbers) calls[number] ??= `call ${number}`;
  }
  return calls.filter(Boolean);
}

function drawCalls() {
  const buttons = listCalls().map((label) =>
    createButton(label, () => (label === state.label ? clearSelection() : selectCall(label)), {
      "aria-pressed": label === state.label,
      "data-key": label,
    }),
  );
  byId("calls").hidden = buttons.length === 0;
  replaceChildren(
    byId("calls"),
    html("span", { class: "muted" }, "Highlight a call of the batch:"),
    buttons,
  );
}

export function mountLegend() {
  subscribe(["drawing", "highlighted"], drawLegend);
  subscribe(["drawing", "label"], drawCalls);
}
