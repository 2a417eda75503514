// The heading, the totals, the findings, the wait time by rank, and the table of all drawings.

import { drawings } from "tutti/data.js";
import { byId, createLink, html, replaceChildren } from "tutti/dom.js";
import { showWaitsFor } from "tutti/operations.js";
import {
  getRootDrawing,
  getStep,
  openBar,
  selectBlock,
  selectDrawing,
  selectRank,
  selectVertex,
  state,
  subscribe,
} from "tutti/state.js";
import { scrollToSelectedRank } from "tutti/timeline.js";
import { formatBytes, formatDuration, formatRanks, formatShare } from "tutti/units.js";

const MAX_BLOCKING_RANKS = 8;

function formatTotals({ totals, source }) {
  return [
    ["Rounds", totals.rounds?.toLocaleString("en")],
    ["Messages", totals.messages?.toLocaleString("en")],
    ["Bytes sent", formatBytes(totals.bytes)],
    ["Scratch", totals.scratchBytes === undefined ? undefined : formatBytes(totals.scratchBytes)],
    [
      source === "model" ? "Predicted" : "Measured",
      totals.nanos === undefined ? "never ends" : formatDuration(totals.nanos),
    ],
  ].filter(([, value]) => value !== undefined);
}

function drawHeading() {
  const { title, subtitle, run } = state.drawing;
  document.title = `${title} · Tutti`;
  byId("title").textContent = title;
  byId("call").textContent = subtitle;
  byId("back").hidden = !run;
  replaceChildren(
    byId("totals"),
    formatTotals(state.drawing).map(([name, value]) =>
      html("div", {}, html("dt", {}, name), html("dd", {}, value)),
    ),
  );
}

function showStep(at) {
  selectVertex(at);
  scrollToSelectedRank();
  byId("timeline").focus({ preventScroll: true });
}

/** Selects the first wrong block that no step has written. */
function showUnwrittenBlock(rank, block) {
  selectRank(rank);
  selectBlock(block);
  byId("blocks").querySelector("[aria-pressed=true]").scrollIntoView({ block: "center" });
}

function createFindingAction({ steps, ranks }) {
  const { source, values } = state.drawing;
  if (steps.length === 0) {
    const block = state.drawing.ranks[ranks[0]]?.blocks.find(
      ({ expected, value }) => expected !== undefined && values[value].step === undefined,
    );
    return (
      block !== undefined && createLink("Show the block", () => showUnwrittenBlock(ranks[0], block))
    );
  }
  return source === "run"
    ? createLink("Open the operation", () => openBar(getStep(steps[0]), steps[0].rank))
    : createLink("Show the step", () => showStep(steps[0]));
}

function createFinding(finding) {
  const { message, count, ranks, locations } = finding;
  const [headline, ...details] = message.split("\n");
  return html(
    "div",
    { class: "notice finding" },
    html("p", { class: "error" }, `✕ ${headline}`),
    html(
      "p",
      { class: "actions" },
      locations.length > 0 && html("code", {}, locations.join(", ")),
      count > 1 &&
        html("span", {}, `${count.toLocaleString("en")} times, on ${formatRanks(ranks)}`),
      createFindingAction(finding),
    ),
    details.length > 0 && html("code", {}, details.join("\n")),
  );
}

function drawNotices() {
  const { findings, notes } = state.drawing;
  replaceChildren(
    byId("notices"),
    findings.length > 1 && html("h2", { class: "error" }, `${findings.length} findings`),
    findings.length > 0 && html("div", { id: "findings" }, findings.map(createFinding)),
    notes.map((note) => html("p", { class: "notice" }, note)),
  );
}

function drawWaiting() {
  const { waitShares, waitedFor, job, source } = state.drawing;
  // A picture of version 1 has only durations.
  const hasShares = waitShares.length > 0;
  const ranked = (hasShares ? waitShares : waitedFor)
    .map((amount, rank) => ({ amount, rank }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
  const createRow = ({ amount, rank }) => [
    createLink(`rank ${rank}`, () => (job ? showWaitsFor(rank) : selectRank(rank))),
    html("span", {
      class: "share",
      style: `width: ${(100 * amount) / (hasShares ? 1 : ranked[0].amount)}%`,
    }),
    html("span", {}, hasShares ? formatShare(amount) : formatDuration(amount)),
  ];
  byId("waiting").hidden = ranked.length === 0;
  replaceChildren(
    byId("waiting"),
    html("h2", {}, "Others waited for"),
    hasShares &&
      html("p", { class: "muted" }, `Share of the ${source === "run" ? "run" : "operation"}`),
    html("div", {}, ranked.slice(0, MAX_BLOCKING_RANKS).flatMap(createRow)),
  );
}

function drawTable() {
  const createRow = (drawing) =>
    html(
      "tr",
      { click: () => selectDrawing(drawing) },
      html(
        "th",
        { class: "text" },
        html(
          "button",
          { type: "button", class: "link" },
          `${drawing.findings.length > 0 ? "✕ " : ""}${drawing.title}`,
        ),
      ),
      formatTotals(drawing).map(([, value]) => html("td", {}, value)),
    );
  const rows = drawings.map(createRow);
  const names = formatTotals(drawings[0]).map(([name]) => html("th", {}, name));
  byId("comparison").hidden = drawings.length < 2;
  replaceChildren(
    byId("drawings"),
    html("thead", {}, html("tr", {}, html("td", {}), names)),
    html("tbody", {}, rows),
  );
  subscribe(["drawing"], () => {
    for (const [i, each] of rows.entries())
      each.classList.toggle("selected", drawings[i] === getRootDrawing());
  });
}

export function mountSummary() {
  drawTable();
  byId("back").addEventListener("click", () => selectDrawing(getRootDrawing()));
  for (const draw of [drawHeading, drawNotices, drawWaiting]) subscribe(["drawing"], draw);
}
