// Sets the playback position: by the slider, from event to event, or by animation.

import { byId } from "tutti/dom.js";
import { setState, state, subscribe } from "tutti/state.js";
import { formatDuration } from "tutti/units.js";

const PLAYBACK_DURATION_MS = 8000;

const getEndTime = () => state.drawing.extent;
const getEventTimes = () =>
  state.drawing.ranks.flatMap(({ steps }) => steps.flatMap((step) => step.start ?? []));

let frame = null;

function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  byId("play").textContent = "Play";
}

function play() {
  const from = state.time < getEndTime() ? state.time : 0;
  const startedAt = performance.now();
  const advance = () => {
    const played = ((performance.now() - startedAt) / PLAYBACK_DURATION_MS) * getEndTime();
    setState({ time: Math.min(getEndTime(), from + played) });
    if (state.time < getEndTime()) frame = requestAnimationFrame(advance);
    else pause();
  };
  byId("play").textContent = "Pause";
  advance();
}

function seek(time) {
  pause();
  setState({ time });
}

const findPreviousEvent = () =>
  getEventTimes().reduce((best, t) => (t < state.time && t > best ? t : best), 0);
const findNextEvent = () =>
  getEventTimes().reduce((best, t) => (t > state.time && t < best ? t : best), getEndTime());

export function mountPlayer() {
  byId("play").addEventListener("click", () => (frame === null ? play() : pause()));
  byId("previous").addEventListener("click", () => seek(findPreviousEvent()));
  byId("next").addEventListener("click", () =>
    seek(state.time < getEndTime() ? findNextEvent() : 0),
  );
  byId("time").addEventListener("input", (event) =>
    seek(event.target.valueAsNumber * getEndTime()),
  );
  subscribe(["drawing"], pause);
  subscribe(["drawing", "time"], () => {
    byId("time").value = state.time / (getEndTime() || 1);
    byId("clock").textContent = formatDuration(state.time);
  });
}
