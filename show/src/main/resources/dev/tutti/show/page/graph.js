// One rank's graph, as written and as compiled.

import { formatName, formatPeer, getCategory } from "tutti/data.js";
import {
  byId,
  html,
  measureText,
  observeWidth,
  replaceChildren,
  scrollToY,
  svg,
} from "tutti/dom.js";
import { addPanAndZoom } from "tutti/gestures.js";
import { getLayout } from "tutti/layout.js";
import {
  findCounterparts,
  followMessage,
  getStep,
  getStepsWithFindings,
  selectRank,
  selectVertex,
  state,
  subscribe,
} from "tutti/state.js";
import { clamp, findMinimum, formatBytes, formatCount } from "tutti/units.js";

const MARGIN = 12;
/** Keeps the labels legible. A graph that does not fit at this scale opens at its first steps. */
const MIN_INITIAL_SCALE = 0.6;
const MAX_INITIAL_SCALE = 1.1;
/** Graphs that need a smaller scale to fit side by side are stacked. */
const MIN_ADJACENT_SCALE = 0.75;
/** A rank with more steps is laid out only when its graphs are scrolled into view. */
const MAX_EAGER_STEP_COUNT = 100;
const MAX_PANE_HEIGHT = 600;

const NODE_PADDING = 12;

function formatDetail(vertex, step) {
  const detail =
    getCategory(vertex) === "join"
      ? `waits for ${vertex.after.length}`
      : formatPeer(vertex) || formatBytes(vertex.bytes);
  return `#${step} · ${detail}`;
}

/** All vertices of a kind get one width, in steps of 8 pixels, so that most ranks share a layout. */
function getNodeWidths(vertices) {
  const widthByKind = new Map();
  vertices.forEach((vertex, step) => {
    const detail = formatDetail(vertex, step).replaceAll(/\d/g, "0");
    const text = Math.max(measureText(vertex.kind, "600 11px"), measureText(detail, "10px"));
    const padding = getCategory(vertex) === "join" ? 2 * NODE_PADDING : NODE_PADDING;
    const width = 8 * Math.ceil((text + padding) / 8);
    widthByKind.set(vertex.kind, Math.max(width, widthByKind.get(vertex.kind) ?? 0));
  });
  return vertices.map(({ kind }) => widthByKind.get(kind));
}

function drawVertex(vertex, step, [x, y, width, height]) {
  const isJoin = getCategory(vertex) === "join";
  return svg(
    "g",
    { "data-step": step, transform: `translate(${x},${y})` },
    svg("title", {}, `${formatName(vertex)}\n${vertex.action}`),
    svg("rect", { width, height, rx: isJoin ? height / 2 : 5 }),
    svg("text", { class: "kind", x: width / 2, y: height / 2 - 6 }, vertex.kind),
    svg("text", { x: width / 2, y: height / 2 + 7 }, formatDetail(vertex, step)),
  );
}

/** The indices of the vertices of `form` that are at fault, or that a faulty step implements. */
function findFaultyVertices(form) {
  const faulty = getStepsWithFindings();
  return new Set(
    state.drawing.ranks[state.rank].steps.flatMap((step, index) => {
      if (!faulty.has(step)) return [];
      return form === "steps" ? index : step.origins;
    }),
  );
}

class GraphPane {
  view = { x: 0, y: 0, scale: 1 };
  layout = { width: 1, height: 1 };
  nodes = [];
  edges = [];

  constructor(form, title) {
    this.form = form;
    this.figure = byId(form);
    this.summary = html("span", { class: "muted" });
    this.content = svg("g", {});
    const marker = {
      id: `arrowhead-${form}`,
      viewBox: "0 -3 7 6",
      refX: 7,
      markerWidth: 7,
      markerHeight: 6,
    };
    const arrowhead = svg(
      "marker",
      { ...marker, markerUnits: "userSpaceOnUse", orient: "auto" },
      svg("path", { d: "M0,-3L7,0L0,3z" }),
    );
    this.canvas = svg(
      "svg",
      {
        class: "graph",
        tabindex: 0,
        role: "application",
        "aria-label": `${title}. The arrow keys select a step.`,
      },
      arrowhead,
      this.content,
    );
    const buttons = html("span", { class: "zoom" }, addPanAndZoom(this.canvas, this));
    replaceChildren(
      this.figure,
      html("figcaption", {}, html("h3", {}, title), this.summary, buttons),
      this.canvas,
    );
  }

  get vertices() {
    return state.drawing.ranks[state.rank][this.form];
  }

  setView(view) {
    this.view = view;
    this.content.setAttribute("transform", `translate(${view.x},${view.y}) scale(${view.scale})`);
  }

  zoom = (factor, at) => {
    const { x, y, scale } = this.view;
    this.setView({
      x: at.x - (at.x - x) * factor,
      y: at.y - (at.y - y) * factor,
      scale: scale * factor,
    });
  };

  pan = (dx, dy) => this.setView({ ...this.view, x: this.view.x + dx, y: this.view.y + dy });

  fit = () => this.fitWithMinScale(0);

  click = (_, target) => {
    const node = target.closest("[data-step]");
    if (node) selectVertex({ rank: state.rank, step: Number(node.dataset.step) }, this.form);
    else selectRank(state.rank);
  };

  fitWithMinScale(minScale) {
    const { width, height } = this.layout;
    const [availableWidth, availableHeight] = [
      this.canvas.clientWidth - 2 * MARGIN,
      this.canvas.clientHeight - 2 * MARGIN,
    ];
    const scale = Math.max(
      minScale,
      Math.min(MAX_INITIAL_SCALE, availableWidth / width, availableHeight / height),
    );
    this.setView({
      x: MARGIN + Math.max(0, availableWidth - width * scale) / 2,
      y: MARGIN + Math.max(0, availableHeight - height * scale) / 2,
      scale,
    });
  }

  clear() {
    Object.assign(this, { nodes: [], edges: [], layout: { width: 1, height: 1 } });
    this.summary.textContent = "";
    replaceChildren(this.content);
  }

  draw() {
    const { vertices } = this;
    const edges = vertices.flatMap(({ after }, to) =>
      after.map(({ step }) => ({ from: step, to })),
    );
    const layout = getLayout(getNodeWidths(vertices), edges);
    this.summary.textContent = `${formatCount(vertices.length, "step")}, ${formatCount(edges.length, "edge")}`;
    if (!layout) {
      Object.assign(this, { nodes: [], edges: [], layout: { width: 360, height: 20 } });
      replaceChildren(
        this.content,
        svg("text", { x: 180, y: 10 }, "Too large to lay out here; write a .dot file to see it."),
      );
    } else {
      this.layout = layout;
      this.nodes = vertices.map((vertex, step) => drawVertex(vertex, step, layout.boxes[step]));
      this.edges = edges.map((edge, i) => ({
        ...edge,
        line: svg("path", { d: layout.paths[i], "marker-end": `url(#arrowhead-${this.form})` }),
      }));
      replaceChildren(
        this.content,
        this.edges.map((edge) => edge.line),
        this.nodes,
      );
    }
  }

  /** The height that shows the whole graph at the scale that the pane's width allows. */
  get preferredHeight() {
    const scale = Math.min(
      MAX_INITIAL_SCALE,
      Math.max(MIN_INITIAL_SCALE, this.canvas.clientWidth / this.layout.width),
    );
    return this.layout.height * scale + 2 * MARGIN;
  }

  updateClasses() {
    const { vertices } = this;
    const compiled = this.form === "steps";
    const selected = state.vertex?.form === this.form ? state.vertex.step : -1;
    const counterparts = new Set(selected < 0 ? findCounterparts() : []);
    const [critical, faulty] = [
      new Set(state.drawing.criticalPath.map(getStep)),
      findFaultyVertices(this.form),
    ];
    this.nodes.forEach((node, step) => {
      const vertex = vertices[step];
      node.setAttribute("class", `vertex ${getCategory(vertex)}`);
      node.classList.toggle("on-path", critical.has(vertex));
      node.classList.toggle("has-finding", faulty.has(step));
      node.classList.toggle("selected", step === selected);
      node.classList.toggle("counterpart", counterparts.has(step));
      node.classList.toggle(
        "dimmed",
        compiled &&
          ((vertex.start ?? state.drawing.extent) > state.time ||
            state.highlighted?.has(vertex) === false),
      );
    });
    for (const { from, to, line } of this.edges) {
      line.setAttribute("class", from === selected || to === selected ? "edge selected" : "edge");
      line.classList.toggle(
        "dimmed",
        this.nodes[from].matches(".dimmed") || this.nodes[to].matches(".dimmed"),
      );
    }
  }

  /** The index of the selected vertex, or of its counterpart in this pane. */
  get currentStep() {
    return state.vertex?.form === this.form ? state.vertex.step : findCounterparts()[0];
  }

  getCenter(step) {
    const [x, y, width, height] = this.layout.boxes[step];
    const { view } = this;
    return { x: view.x + (x + width / 2) * view.scale, y: view.y + (y + height / 2) * view.scale };
  }

  zoomOnSelection(factor) {
    const center = { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 };
    const getDistance = (step) => {
      const { x, y } = this.getCenter(step);
      return Math.hypot(x - center.x, y - center.y);
    };
    const step = this.currentStep ?? findMinimum(this.nodes.keys(), getDistance);
    if (this.nodes[step]) {
      const { x, y } = this.getCenter(step);
      this.pan(center.x - x, center.y - y);
    }
    this.zoom(factor, center);
  }

  /** Left and right go by step number. Up and down follow an edge, to the nearest vertex. */
  moveSelection(dx, dy) {
    if (this.nodes.length === 0) return;
    const from = this.currentStep;
    let step = from ?? 0;
    if (state.vertex?.form === this.form) {
      const neighbors = this.edges
        .filter((edge) => (dy > 0 ? edge.from : edge.to) === from)
        .map((edge) => (dy > 0 ? edge.to : edge.from));
      const getDistance = (each) => Math.abs(this.getCenter(each).x - this.getCenter(from).x);
      step =
        dy === 0 ? clamp(from + dx, 0, this.nodes.length - 1) : findMinimum(neighbors, getDistance);
    }
    selectVertex({ rank: state.rank, step: step ?? from }, this.form);
    scrollToY(this.canvas, this.getCenter(state.vertex.step).y);
  }

  followSelection = followMessage;

  revealSelection() {
    const step = this.currentStep;
    if (!this.nodes[step]) return;
    const { x, y } = this.getCenter(step);
    const [, , width, height] = this.layout.boxes[step].map((each) => each * this.view.scale);
    const getShift = (at, size, length) =>
      at < size / 2 || at > length - size / 2 ? length / 2 - at : 0;
    this.pan(
      getShift(x, width, this.canvas.clientWidth),
      getShift(y, height, this.canvas.clientHeight),
    );
  }
}

function fitPanes(panes, container) {
  if (byId("graphs").hidden) return;
  const isStacked = panes.some(
    ({ layout }) => layout.width * MIN_ADJACENT_SCALE + 2 * MARGIN > container.clientWidth / 2,
  );
  container.classList.toggle("stacked", isStacked);
  for (const pane of panes) {
    const heights = (isStacked ? [pane] : panes).map((each) => each.preferredHeight);
    const height = Math.min(MAX_PANE_HEIGHT, innerHeight - 180, Math.max(...heights));
    pane.canvas.style.setProperty("--height", `${height}px`);
    pane.fitWithMinScale(MIN_INITIAL_SCALE);
    pane.revealSelection();
  }
}

export function mountGraphs() {
  const panes = [new GraphPane("written", "As written"), new GraphPane("steps", "As compiled")];
  const select = byId("rank");
  select.addEventListener("change", () => selectRank(select.selectedIndex));
  subscribe(["drawing"], () => {
    const { ranks, source } = state.drawing;
    replaceChildren(
      select,
      ranks.map((_, rank) => html("option", {}, rank)),
    );
    byId("graphs").hidden = source === "run";
    byId("written").hidden = ranks.every((rank) => rank.written.length === 0);
  });
  const container = byId("graphs").querySelector(".panes");
  let isDeferred = false;
  const drawPanes = () => {
    isDeferred = false;
    for (const pane of panes) pane.draw();
    fitPanes(panes, container);
  };
  subscribe(["drawing", "rank"], () => {
    select.selectedIndex = state.rank;
    if (byId("graphs").hidden) return;
    isDeferred =
      panes.some(({ vertices }) => vertices.length > MAX_EAGER_STEP_COUNT) &&
      container.getBoundingClientRect().top > innerHeight;
    if (isDeferred) for (const pane of panes) pane.clear();
    else drawPanes();
  });
  new IntersectionObserver((entries) => {
    if (!isDeferred || !entries.at(-1).isIntersecting) return;
    drawPanes();
    for (const pane of panes) pane.updateClasses();
  }).observe(container);
  subscribe(["vertex"], () => {
    if (!byId("graphs").hidden) for (const pane of panes) pane.revealSelection();
  });
  observeWidth(byId("graphs"), () => fitPanes(panes, container));
  subscribe(["drawing", "rank", "vertex", "highlighted", "time"], () => {
    if (!byId("graphs").hidden) for (const pane of panes) pane.updateClasses();
  });
}
