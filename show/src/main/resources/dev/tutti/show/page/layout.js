// Layered layout of one rank's graph. Dagre orders each layer and assigns the x coordinates.

import { Graph, layout } from "tutti/vendor/dagre.esm.js";

const NODE_HEIGHT = 32;
const NODE_GAP = 8;
const MIN_LAYER_GAP = 26;
const MAX_LAYER_GAP = 160;
/** Extra height between two layers for each pixel of their widest edge, which separates a fan. */
const MIN_EDGE_SLOPE = 0.08;
/** Layout blocks the page. An edge counts once for each layer that it spans. */
const MAX_GRAPH_SIZE = 8000;
/** A larger graph is laid out once, without crossing minimization. */
const MAX_OPTIMIZED_SIZE = 600;
/** Dagre recurses along each path, so a deeper graph could overflow the stack. */
const MAX_LAYERS = 1500;

const cache = new Map();

/** Each node is in the first layer that its predecessors allow, so a layer can run concurrently. */
function assignLayers(nodeCount, edges) {
  const layers = new Array(nodeCount).fill(0);
  for (const { from, to } of edges) layers[to] = Math.max(layers[to], layers[from] + 1);
  return layers;
}

/** Returns the center of each node, and for each edge its x in every layer from end to end. */
function runDagre(widths, edges, layers, { align, reorder }) {
  const ranker = (ranked) => {
    // Dagre adds a root node of its own, which precedes layer 0.
    for (const id of ranked.nodes()) ranked.node(id).rank = layers[id] ?? -1;
    // Dagre's own rankers insert a layer for edge labels, which spreads the graph out. Without it,
    // an edge between adjacent layers has no bend point, but dagre requires one.
    for (const edge of ranked.edges()) ranked.edge(edge).points = [{ x: 0, y: -1 }];
  };
  const graph = new Graph().setGraph({ nodesep: NODE_GAP, edgesep: NODE_GAP, align, ranker });
  for (const [id, width] of widths.entries()) graph.setNode(id, { width, height: NODE_HEIGHT });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph, { disableOptimalOrderHeuristic: !reorder });
  const centers = widths.map((_, id) => graph.node(id).x);
  const routes = edges.map(({ from, to }) => {
    const bends = graph.edge(from, to).points.slice(1, layers[to] - layers[from]);
    return [centers[from], ...bends.map(({ x }) => x), centers[to]];
  });
  const edgeLength = edges.reduce((sum, e) => sum + Math.abs(centers[e.to] - centers[e.from]), 0);
  return { width: graph.graph().width, centers, routes, edgeLength };
}

/** No one configuration suits every graph, so this keeps the result with the shortest edges. */
function assignColumns(widths, edges, layers, size) {
  const run = (options) => runDagre(widths, edges, layers, options);
  const initial = run({ reorder: false });
  if (initial.edgeLength === 0 || size > MAX_OPTIMIZED_SIZE) return initial;
  const reordered = run({ reorder: true });
  const centered = reordered.edgeLength < initial.edgeLength ? reordered : initial;
  // Centering each node on its neighbors looks best, but can make a deep graph drift sideways.
  const aligned = run({ reorder: true, align: "UL" });
  return aligned.edgeLength < centered.edgeLength / 2 ? aligned : centered;
}

/** Spreads the edges of each node along its border, in an order in which they do not cross. */
function spreadEndpoints(widths, edges, routes) {
  const spread = (end, getEndIndex, direction) => {
    const byNode = Map.groupBy(routes, (_, edge) => edges[edge][end]);
    for (const [node, group] of byNode) {
      group.sort((a, b) => a[getEndIndex(a) + direction] - b[getEndIndex(b) + direction]);
      for (const [port, route] of group.entries()) {
        route[getEndIndex(route)] += widths[node] * ((port + 1) / (group.length + 1) - 0.5);
      }
    }
  };
  spread("from", () => 0, 1);
  spread("to", (route) => route.length - 1, -1);
}

/** Returns the y of the top of each layer. */
function assignRows(layerCount, edges, layers, routes) {
  const widestEdges = new Array(layerCount - 1).fill(0);
  for (const [edge, route] of routes.entries()) {
    for (let i = 1; i < route.length; i++) {
      const layer = layers[edges[edge].from] + i - 1;
      widestEdges[layer] = Math.max(widestEdges[layer], Math.abs(route[i] - route[i - 1]));
    }
  }
  const tops = [0];
  for (const width of widestEdges) {
    const gap = Math.min(MAX_LAYER_GAP, MIN_LAYER_GAP + MIN_EDGE_SLOPE * width);
    tops.push(tops.at(-1) + NODE_HEIGHT + Math.round(gap));
  }
  return tops;
}

/** An edge is vertical within each layer that it crosses, so it never passes behind a node. */
function formatPath(route, tops, firstLayer) {
  const points = route.flatMap((x, i) => {
    const top = tops[firstLayer + i];
    return [top, top + NODE_HEIGHT].map((y) => `${x.toFixed(1)},${y}`);
  });
  return `M${points.slice(1, -1).join("L")}`;
}

/**
 * Takes the width of each node, and edges `{ from, to }` sorted by `to`, with `from < to`. Returns
 * the graph's `width` and `height`, `boxes` with each node's `[x, y, width, height]`, and `paths`
 * with each edge's SVG path; or null if the graph is too large.
 */
export function getLayout(widths, edges) {
  // Most ranks' graphs differ only in peers and offsets, so they share a layout.
  const key = JSON.stringify([widths, edges]);
  if (!cache.has(key)) cache.set(key, computeLayout(widths, edges));
  return cache.get(key);
}

function computeLayout(widths, edges) {
  if (widths.length === 0) return { width: 1, height: 1, boxes: [], paths: [] };
  const layers = assignLayers(widths.length, edges);
  const layerCount = 1 + layers.reduce((a, b) => Math.max(a, b));
  const size = edges.reduce((sum, { from, to }) => sum + layers[to] - layers[from], widths.length);
  if (size > MAX_GRAPH_SIZE || layerCount > MAX_LAYERS) return null;
  const { width, centers, routes } = assignColumns(widths, edges, layers, size);
  spreadEndpoints(widths, edges, routes);
  const tops = assignRows(layerCount, edges, layers, routes);
  return {
    width,
    height: tops.at(-1) + NODE_HEIGHT,
    boxes: widths.map((w, id) => [centers[id] - w / 2, tops[layers[id]], w, NODE_HEIGHT]),
    paths: routes.map((route, edge) => formatPath(route, tops, layers[edges[edge].from])),
  };
}
