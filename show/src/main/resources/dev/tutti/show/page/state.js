// The page's selection. Views change it with `setState`, and redraw through `subscribe`.

import { drawings, getOperationDrawing } from "tutti/data.js";
import { byId } from "tutti/dom.js";

/** The state of the table of operations, as the page opens. */
export const INITIAL_TABLE = {
  filter: "",
  grouped: true,
  /** The key of a column, after "-" if the order is descending. */
  sort: "-duration",
  /** If not null, the table has only the operations of the group with this key. */
  group: null,
  /** If not null, the table has only the operations in which others waited for this rank. */
  lateRank: null,
};

export const NO_SELECTION = {
  /** A vertex of the selected rank: `{ form, step }`, where the form is "written" or "steps". */
  vertex: null,
  /** A block of that rank's output. */
  block: null,
  /** The label of the steps of one call in a batch. */
  label: null,
  /** The set of compiled steps to highlight while the others are dimmed, or null. */
  highlighted: null,
};

export const state = {
  drawing: null,
  rank: 0,
  /** The playback position in nanoseconds. Later steps are dimmed. */
  time: 0,
  ...NO_SELECTION,
  ...INITIAL_TABLE,
};

const subscribers = [];

export function subscribe(keys, redraw) {
  subscribers.push({ keys, redraw });
}

export function setState(changes) {
  const focused = document.activeElement;
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, redraw } of subscribers)
    if (keys.some((key) => changed.includes(key))) redraw(changed);
  // The focus must not be lost when its section is hidden.
  const current = document.activeElement;
  if (focused !== document.body && (current === document.body || !current.checkVisibility()))
    byId("timeline").focus({ preventScroll: true });
}

export const getStep = ({ rank, step }) => state.drawing.ranks[rank].steps[step];

/** The overview of the job that the drawing belongs to, or else the drawing itself. */
export const getRootDrawing = () => state.drawing.run ?? state.drawing;

export const getStepsWithFindings = () =>
  new Set(state.drawing.findings.flatMap((f) => f.steps.map(getStep)));

/** The vertices of the other form (written or compiled) that correspond to the selected vertex. */
export function findCounterparts() {
  if (!state.vertex) return [];
  const { form, step } = state.vertex;
  const { steps } = state.drawing.ranks[state.rank];
  if (form === "steps") return steps[step].origins;
  return steps.flatMap(({ origins }, each) => (origins.includes(step) ? [each] : []));
}

/** Keeps the selected rank, if `drawing` has it. */
export function selectDrawing(drawing, rank = state.rank) {
  const time = drawing.extent;
  setState({ ...NO_SELECTION, drawing, rank: rank < drawing.ranks.length ? rank : 0, time });
}

export function openOperation(number, rank = state.rank) {
  selectDrawing(getOperationDrawing(getRootDrawing(), number), rank);
  scrollTo(0, 0);
}

/** Opens the operation of a bar of an overview, and returns whether the page has it. */
export function openBar({ operation, opens }, rank = state.rank) {
  if (operation !== undefined) openOperation(operation, rank);
  else if (opens !== undefined) selectDrawing(drawings[opens], rank);
  else return false;
  return true;
}

export const clearSelection = () => setState(NO_SELECTION);

export const selectRank = (rank) => setState({ ...NO_SELECTION, rank });

export const selectVertex = ({ rank, step }, form = "steps") =>
  setState({ ...NO_SELECTION, rank, vertex: { form, step } });

/** The index of the selected compiled step, or of the first that implements the selected vertex. */
export const getSelectedStepIndex = () =>
  state.vertex?.form === "steps" ? state.vertex.step : findCounterparts()[0];

/** Selects the other end of the selected step's message, if it has one. */
export function followMessage() {
  const step = getStep({ rank: state.rank, step: getSelectedStepIndex() });
  const partner = step?.message?.partner;
  if (partner !== undefined) selectVertex({ rank: step.peers[0], step: partner });
}

/** The distinct provenance nodes that `value` depends on, itself included, operands first. */
export function getProvenance(value) {
  const found = new Set([value]);
  for (const each of found) {
    for (const operand of state.drawing.values[each].operands) found.add(operand);
  }
  return [...found].sort((a, b) => a - b).map((each) => state.drawing.values[each]);
}

/** The distinct steps that produced `block`, sorted by end time. */
export function getProvenanceSteps(block) {
  const moves = getProvenance(block.value).filter((value) => value.step !== undefined);
  const distinct = new Map(moves.map((value) => [getStep(value), value]));
  return [...distinct.values()].sort((a, b) => getStep(a).end - getStep(b).end);
}

export function selectBlock(block) {
  const highlighted = new Set(getProvenanceSteps(block).map(getStep));
  setState({ ...NO_SELECTION, block, highlighted });
}

/** The numbers of the calls in a label such as "call 2: barrier()" or "calls 1-3, 5". */
export function listCallNumbers(label) {
  return [...label.split(":")[0].matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: last - first + 1 }, (_, i) => Number(first) + i),
  );
}

/** Highlights the steps of one call of a batch, including the messages that it shares. */
export function selectCall(label) {
  const [number] = listCallNumbers(label);
  const steps = state.drawing.ranks
    .flatMap((lane) => lane.steps)
    .filter((step) => step.label && listCallNumbers(step.label).includes(number));
  setState({ ...NO_SELECTION, label, highlighted: new Set(steps) });
}
