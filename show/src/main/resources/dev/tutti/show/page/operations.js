// The table of a job's operations, which can be sorted, filtered, and grouped by call site.

import { byId, createButton, createLink, html, replaceChildren } from "tutti/dom.js";
import {
  INITIAL_TABLE,
  NO_SELECTION,
  openOperation,
  setState,
  state,
  subscribe,
} from "tutti/state.js";
import { clamp, findMinimum, formatBytes, formatCount, formatDuration } from "tutti/units.js";

const PAGE_ROW_COUNT = 50;

/** `grouped` is the heading for rows that are groups. */
const COLUMNS = [
  { key: "number", name: "#" },
  { key: "call", name: "Call", isText: true },
  { key: "site", name: "Call site", isText: true },
  { key: "count", grouped: "Calls", isDescending: true },
  { key: "start", name: "Start", grouped: null, format: formatDuration },
  {
    key: "duration",
    name: "Duration",
    grouped: "Total time",
    format: formatDuration,
    isDescending: true,
  },
  { key: "awaited", name: "Waited for", format: (rank) => `rank ${rank}` },
  { key: "wait", name: "Wait", grouped: "Total wait", format: formatDuration, isDescending: true },
  { key: "bytes", name: "Sent", format: formatBytes, isDescending: true },
];

let rowLimit = PAGE_ROW_COUNT;

const getCallName = (call) => call.split("(")[0];
const getGroupKey = ({ call, site }) => (site ? `${getCallName(call)} at ${site}` : call);
const isGrouped = () => state.grouped && state.group === null && state.lateRank === null;
const getHeading = ({ name, grouped }) => (isGrouped() && grouped !== undefined ? grouped : name);

/** The length of the union of `intervals`, so that concurrent operations count once. */
function computeUnionLength(intervals) {
  let [length, end] = [0, -Infinity];
  for (const { start, duration } of intervals.toSorted((a, b) => a.start - b.start)) {
    length += clamp(start + duration - end, 0, duration);
    end = Math.max(end, start + duration);
  }
  return length;
}

/** A row for one operation, or for the totals of several. */
function createRow(operations) {
  const [first] = operations;
  const row = { ...first, count: operations.length, bytes: 0, hasFinding: false };
  row.duration = computeUnionLength(operations);
  const waitsByRank = new Map();
  for (const { call, start, duration, bytes, waits, finding } of operations) {
    row.bytes += bytes;
    row.hasFinding ||= finding !== undefined;
    if (call !== first.call) row.call = `${getCallName(call)}(…)`;
    for (const { rank, share } of waits) {
      if (!waitsByRank.has(rank)) waitsByRank.set(rank, []);
      // The page has only the length of a wait, which is taken to start with its operation.
      waitsByRank.get(rank).push({ start, duration: share * duration });
    }
  }
  const waitByRank = new Map(
    [...waitsByRank].map(([rank, waits]) => [rank, computeUnionLength(waits)]),
  );
  row.awaited = state.lateRank ?? findMinimum(waitByRank.keys(), (rank) => -waitByRank.get(rank));
  row.wait = waitByRank.get(row.awaited);
  return row;
}

function listRows() {
  const { group, lateRank } = state;
  const filter = state.filter.trim().toLowerCase();
  // The filter "rank 1" must not match rank 12.
  const pattern = new RegExp(
    `${RegExp.escape(filter)}${/(rank |#)\d+$/.test(filter) ? "\\b" : ""}`,
    "i",
  );
  const matchesFilter = ({ number, call, context, site = "", waits, finding }) =>
    pattern.test(
      `#${number} ${call} ${context} ${site} ${waits.length > 0 ? `rank ${waits[0].rank}` : ""} ${finding ? "✕ failed unfinished" : ""}`,
    );
  const operations = state.drawing.job.operations.filter(
    (operation) =>
      (group === null || getGroupKey(operation) === group) &&
      (lateRank === null || operation.waits.some(({ rank }) => rank === lateRank)) &&
      (filter === "" || matchesFilter(operation)),
  );
  const rows = isGrouped()
    ? [...Map.groupBy(operations, getGroupKey)].map(([key, members]) => ({
        ...createRow(members),
        key,
      }))
    : operations.map((operation) => createRow([operation]));
  return rows.sort(createComparator());
}

/** Rows without a value come last in both directions. */
function createComparator() {
  const sign = state.sort.startsWith("-") ? -1 : 1;
  const key = state.sort.replace("-", "");
  const collator = new Intl.Collator("en", { numeric: true });
  return ({ [key]: a }, { [key]: b }) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
  };
}

function drawHeader(column) {
  const { key, isText, isDescending } = column;
  const order = { [key]: "ascending", [`-${key}`]: "descending" }[state.sort] ?? "none";
  const arrow = { ascending: " ▲", descending: " ▼", none: "" }[order];
  const descends = order === "none" ? isDescending : order === "ascending";
  const sortRows = () => setState({ sort: descends ? `-${key}` : key });
  return html(
    "th",
    { class: isText ? "text" : "", "aria-sort": order },
    createLink(getHeading(column) + arrow, sortRows, { "data-key": key }),
  );
}

function drawRow(row, columns) {
  const open = () =>
    row.count > 1 ? setState({ group: row.key }) : openOperation(row.number, row.awaited);
  const drawCell = ({ key, isText, format = (value) => value.toLocaleString("en") }) => {
    const text = row[key] === undefined ? "" : format(row[key]);
    const content =
      key === "call"
        ? html("button", { type: "button", class: "link" }, `${row.hasFinding ? "✕ " : ""}${text}`)
        : text;
    return html("td", { class: isText ? `text ${key}` : key }, content);
  };
  return html("tr", { click: open }, columns.map(drawCell));
}

function drawScope() {
  const { group, lateRank } = state;
  const text = lateRank === null ? group : `waits for rank ${lateRank}`;
  const clearScope = () => {
    setState({ group: null, lateRank: null });
    byId("filter").focus();
  };
  replaceChildren(
    byId("scope"),
    text !== null && createButton(`Only ${text} ✕`, clearScope, { "aria-pressed": true }),
  );
}

function draw() {
  byId("operations").hidden = !state.drawing.job;
  if (!state.drawing.job) return;
  byId("filter").value = state.filter;
  byId("grouped").checked = isGrouped();
  drawScope();
  const rows = listRows();
  const columns = COLUMNS.filter(getHeading);
  replaceChildren(
    byId("operation-table"),
    html("thead", {}, html("tr", {}, columns.map(drawHeader))),
    html(
      "tbody",
      {},
      rows.slice(0, rowLimit).map((row) => drawRow(row, columns)),
    ),
  );
  const showMore = () => {
    rowLimit *= 4;
    draw();
  };
  replaceChildren(
    byId("operation-count"),
    `${Math.min(rowLimit, rows.length)} of ${formatCount(rows.length, isGrouped() ? "call site" : "operation")} `,
    rows.length > rowLimit && createLink("Show more", showMore, { "data-key": "more" }),
  );
}

/** Lists the operations in which the others waited for `rank`, starting with the worst. */
export function showWaitsFor(rank) {
  setState({ ...NO_SELECTION, ...INITIAL_TABLE, rank, lateRank: rank, sort: "-wait" });
  byId("operations").scrollIntoView({ block: "start" });
  byId("operation-table").querySelector("tbody button")?.focus({ preventScroll: true });
}

export function mountOperations() {
  byId("filter").addEventListener("input", ({ target }) => setState({ filter: target.value }));
  byId("grouped").addEventListener("change", ({ target }) =>
    setState({ grouped: target.checked, group: null, lateRank: null }),
  );
  subscribe(Object.keys(INITIAL_TABLE), () => {
    rowLimit = PAGE_ROW_COUNT;
  });
  subscribe(["drawing", ...Object.keys(INITIAL_TABLE)], draw);
}
