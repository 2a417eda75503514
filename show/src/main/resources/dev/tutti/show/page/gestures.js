import { createButton, getPointerPosition } from "tutti/dom.js";

const DRAG_THRESHOLD_PX = 4;
const BUTTON_ZOOM_FACTOR = 1.6;
const KEY_PAN_PX = 80;
const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Returns whether the key has a meaning. */
function handleKey({ key, shiftKey }, view) {
  const direction = ARROW_DIRECTIONS[key];
  if (direction && shiftKey) view.pan(-direction[0] * KEY_PAN_PX, -direction[1] * KEY_PAN_PX, true);
  else if (direction) view.moveSelection(...direction);
  else if (key === "+" || key === "=") view.zoomOnSelection(BUTTON_ZOOM_FACTOR);
  else if (key === "-") view.zoomOnSelection(1 / BUTTON_ZOOM_FACTOR);
  else if (key === "0") view.fit();
  else if (key === "Enter") view.followSelection();
  else return false;
  return true;
}

/**
 * Binds pointer and key events to `view`, which has `zoom(factor, point)`, `pan(dx, dy, byKey)`,
 * `fit()`, `click(point, target)`, `moveSelection(dx, dy)`, `zoomOnSelection(factor)` and
 * `followSelection()`.
 * The wheel without Ctrl scrolls the page. Returns the zoom buttons.
 */
export function addPanAndZoom(element, view) {
  let press = null;
  element.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const wheelDelta = Math.max(-50, Math.min(50, event.deltaY));
      view.zoom(Math.exp(-wheelDelta / 150), getPointerPosition(element, event));
    },
    { passive: false },
  );
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { at: getPointerPosition(element, event), target: event.target, dragging: false };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!press) return;
    const at = getPointerPosition(element, event);
    const [dx, dy] = [at.x - press.at.x, at.y - press.at.y];
    press.dragging ||= Math.hypot(dx, dy) > DRAG_THRESHOLD_PX;
    if (!press.dragging) return;
    press.at = at;
    view.pan(dx, dy);
  });
  element.addEventListener("pointerup", () => {
    if (press && !press.dragging) view.click(press.at, press.target);
  });
  element.addEventListener("lostpointercapture", () => {
    press = null;
  });
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (handleKey(event, view)) event.preventDefault();
  });
  const zoom = (factor) => () => view.zoomOnSelection(factor);
  return [
    createButton("−", zoom(1 / BUTTON_ZOOM_FACTOR), { "aria-label": "Zoom out" }),
    createButton("+", zoom(BUTTON_ZOOM_FACTOR), { "aria-label": "Zoom in" }),
    createButton("Fit", view.fit),
  ];
}
