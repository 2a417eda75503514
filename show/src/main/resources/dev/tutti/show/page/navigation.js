// Keeps the state in the URL's fragment, so that a reload restores it, and Back and Forward work.

import { drawings, getOperationDrawing } from "tutti/data.js";
import {
  getRootDrawing,
  INITIAL_TABLE,
  NO_SELECTION,
  selectBlock,
  selectCall,
  setState,
  state,
  subscribe,
} from "tutti/state.js";

/** Browsers reject history updates that come faster than about this. */
const MIN_UPDATE_INTERVAL_MS = 100;
const KEYS_WITH_HISTORY = ["drawing", "group", "lateRank"];

let isRestoring = false;
let timer = null;
let pendingFragment = null;

function formatFragment() {
  const { drawing, rank, vertex, block, label } = state;
  const entries = [
    ["drawing", drawings.indexOf(getRootDrawing())],
    ["operation", drawing.number],
    ["rank", rank],
    [vertex?.form, vertex?.step],
    ["block", block && drawing.ranks[rank].blocks.indexOf(block)],
    ["call", label],
    ...Object.entries(INITIAL_TABLE).map(([key, initial]) => [
      key,
      state[key] === initial ? null : state[key],
    ]),
  ];
  return `#${new URLSearchParams(entries.filter(([, value]) => value !== null && value !== undefined))}`;
}

function flushFragment() {
  if (pendingFragment !== null) history.replaceState(null, "", pendingFragment);
  pendingFragment = null;
}

function updateFragment() {
  flushFragment();
  timer = setTimeout(() => {
    timer = null;
    if (pendingFragment !== null) updateFragment();
  }, MIN_UPDATE_INTERVAL_MS);
}

function saveState(changed) {
  if (isRestoring) return;
  if (changed.some((key) => KEYS_WITH_HISTORY.includes(key))) {
    flushFragment();
    history.pushState(null, "", formatFragment());
  } else {
    pendingFragment = formatFragment();
    if (timer === null) updateFragment();
  }
}

/** Of a job, the last attempt; of algorithms, the first that has a fault. */
const getInitialDrawing = () =>
  drawings.findLast(({ source }) => source === "run") ??
  drawings.find(({ findings }) => findings.length > 0) ??
  drawings[0];

/** Ignores what the data does not have, since the file may have been written again. */
export function restoreState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const getIndex = (name, items) => {
    const index = Number.parseInt(parameters.get(name), 10);
    return index >= 0 && index < items.length ? index : undefined;
  };
  const root = drawings[getIndex("drawing", drawings)] ?? getInitialDrawing();
  const drawing = getOperationDrawing(root, Number(parameters.get("operation"))) ?? root;
  const rank = getIndex("rank", drawing.ranks) ?? drawing.findings[0]?.ranks[0] ?? 0;
  const lane = drawing.ranks[rank];
  const vertex = ["steps", "written"]
    .map((form) => ({ form, step: getIndex(form, lane[form]) }))
    .find(({ step }) => step !== undefined);
  const block = lane.blocks[getIndex("block", lane.blocks)];
  pendingFragment = null;
  isRestoring = true;
  setState({
    ...NO_SELECTION,
    drawing,
    rank,
    vertex: vertex ?? null,
    time: drawing.extent,
    filter: parameters.get("filter") ?? INITIAL_TABLE.filter,
    grouped: parameters.get("grouped") !== "false",
    sort: parameters.get("sort") ?? INITIAL_TABLE.sort,
    group: parameters.get("group"),
    lateRank: getIndex("lateRank", drawing.ranks) ?? null,
  });
  if (block) selectBlock(block);
  if (parameters.has("call")) selectCall(parameters.get("call"));
  isRestoring = false;
}

/** Must precede the views, so that the browser saves the scroll position before they change. */
export function mountNavigation() {
  subscribe(
    ["drawing", "rank", "vertex", "block", "label", ...Object.keys(INITIAL_TABLE)],
    saveState,
  );
  addEventListener("popstate", restoreState);
}
