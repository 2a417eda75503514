// The page's data, and the drawings of a job's operations, which are derived from it on demand.

import { byId } from "tutti/dom.js";

const NEVER = -1;

function decompress(base64) {
  const bytes =
    Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Replaces the indices of HtmlWriter's interned members by their entries in `strings`. */
function resolveStrings({ ranks, job }, strings) {
  for (const { written, steps, blocks } of ranks) {
    for (const vertex of written.concat(steps)) {
      vertex.action = strings[vertex.action];
      for (const edge of vertex.after) edge.reason = strings[edge.reason];
    }
    for (const block of blocks) block.holds = strings[block.holds];
  }
  for (const shape of job?.shapes ?? []) resolveStrings(shape, strings);
}

const encoded = byId("data").textContent;
const data = encoded.startsWith("{") ? JSON.parse(encoded) : await decompress(encoded);
for (const drawing of data.drawings) resolveStrings(drawing, data.strings);

export const { drawings, categories } = data;

const categoryByKind = new Map(
  categories.flatMap((category) => category.kinds.map((kind) => [kind, category.name])),
);

/** The CSS class that gives a vertex its color. */
export const getCategory = (vertex) => categoryByKind.get(vertex.kind);

/** Such as "to 3"; empty for a step that has no message. */
export function formatPeer(vertex) {
  const { peers } = vertex;
  if (peers.length === 0) return "";
  return `${getCategory(vertex) === "send" ? "to" : "from"} ${peers.length > 1 ? `${peers.length} ranks` : peers[0]}`;
}

export const formatName = (vertex) => `${vertex.kind} ${formatPeer(vertex)}`.trimEnd();

/** Adds the times of an operation to the lanes of its shape. */
function createLanes(shape, times) {
  const lanes = [...shape.ranks];
  const getTime = (nanos) => (nanos === NEVER ? undefined : nanos);
  for (const [rank, enteredAt, ...stepTimes] of times) {
    const steps = lanes[rank].steps.map((step, i) => ({
      ...step,
      start: getTime(stepTimes[2 * i]),
      end: stepTimes[2 * i] === NEVER ? undefined : getTime(stepTimes[2 * i + 1]),
      unfinished: stepTimes[2 * i + 1] === NEVER,
    }));
    lanes[rank] = { ...lanes[rank], enteredAt, steps };
  }
  return lanes;
}

/** The shape of an operation whose steps exceeded the page's limit. */
function createEmptyShape(run, { number, bytes }) {
  return {
    source: "operation",
    totals: { bytes },
    ranks: run.ranks.map(() => ({ written: [], steps: [], blocks: [] })),
    traffic: [],
    notes: [
      `The page keeps the steps of the slowest operations, up to a limit, and this one is beyond it. To draw it, run tutti show on the trace with --operation ${number}.`,
    ],
  };
}

function createOperationDrawing(run, operation) {
  const { number, call, context, site, duration, finding, steps, waits } = operation;
  const shape = steps ? run.job.shapes[steps.shape] : createEmptyShape(run, operation);
  const waitShares = run.ranks.map(() => 0);
  for (const { rank, share } of waits) waitShares[rank] = share;
  return {
    ...shape,
    run,
    number,
    title: `#${number} ${call}`,
    subtitle: site ? `${context}, at ${site}` : context,
    totals: { ...shape.totals, nanos: finding ? undefined : duration },
    extent: duration,
    ranks: createLanes(shape, steps?.times ?? []),
    criticalPath: steps?.criticalPath ?? [],
    findings: finding ? [{ ...finding, steps: steps ? finding.steps : [] }] : [],
    notes: [...shape.notes, ...operation.notes],
    waitShares,
  };
}

const operationDrawings = new WeakMap();

/** The drawing of the operation of `run` that has this number; undefined if there is none. */
export function getOperationDrawing(run, number) {
  const operations = run.job?.operations ?? [];
  const operation = operations[number - operations[0]?.number];
  if (operation && !operationDrawings.has(operation))
    operationDrawings.set(operation, createOperationDrawing(run, operation));
  return operationDrawings.get(operation);
}
