// All elements are built from DOM nodes and text, so a user's name is never parsed as markup.

export const byId = (id) => document.getElementById(id);

function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== false) element.append(child);
  return element;
}

/** An attribute whose value is a function is an event listener. A `false` child is omitted. */
export function html(tag, attributes, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** If the focus was inside, it moves to the new child with the same `data-key`, or to `element`. */
export function replaceChildren(element, ...children) {
  const focused = document.activeElement;
  const hadFocus = element.contains(focused) && focused !== element;
  element.replaceChildren();
  populate(element, {}, children);
  if (!hadFocus) return;
  const successor = [...element.querySelectorAll("[data-key]")].find(
    ({ dataset }) => dataset.key === focused.dataset.key,
  );
  if (!successor) element.tabIndex = -1;
  (successor ?? element).focus({ preventScroll: true });
}

export const createButton = (text, click, attributes = {}) =>
  html("button", { type: "button", click, ...attributes }, text);

/** The position of `event`, in pixels from the top left corner of `element`. */
export function getPointerPosition(element, event) {
  const box = element.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

export const createLink = (text, click, attributes = {}) =>
  createButton(text, click, { class: "link", ...attributes });

const textContext = document.createElement("canvas").getContext("2d");
const textWidths = new Map();

/** The width of `text` in the page's font. `style` is a CSS size, after an optional weight. */
export function measureText(text, style = "11px") {
  const key = `${style} ${text}`;
  if (!textWidths.has(key)) {
    textContext.font = `${style} ${getComputedStyle(document.body).fontFamily}`;
    textWidths.set(key, textContext.measureText(text).width);
  }
  return textWidths.get(key);
}

/** Calls `redraw` in the frame after the width of `element` has changed. */
export function observeWidth(element, redraw) {
  let width = null;
  new ResizeObserver(() => {
    if (width !== null && width !== element.clientWidth) requestAnimationFrame(redraw);
    width = element.clientWidth;
  }).observe(element);
}

const SCROLL_MARGIN = 80;

/** Scrolls the window, if necessary, to show the point `offset` pixels below the top of `element`. */
export function scrollToY(element, offset) {
  const y = element.getBoundingClientRect().top + offset;
  scrollBy(0, y - Math.max(SCROLL_MARGIN, Math.min(y, innerHeight - SCROLL_MARGIN)));
}
