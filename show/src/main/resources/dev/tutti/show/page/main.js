import { mountCurves } from "tutti/curves.js";
import { categories } from "tutti/data.js";
import { byId } from "tutti/dom.js";
import { mountGraphs } from "tutti/graph.js";
import { mountInspector } from "tutti/inspector.js";
import { mountLegend } from "tutti/legend.js";
import { mountNavigation, restoreState } from "tutti/navigation.js";
import { mountOperations } from "tutti/operations.js";
import { mountPlayer } from "tutti/player.js";
import { clearSelection } from "tutti/state.js";
import { mountSummary } from "tutti/summary.js";
import { mountTimeline } from "tutti/timeline.js";
import { mountTraffic } from "tutti/traffic.js";
import { mountWaitGraph } from "tutti/wait-graph.js";

const THEME_KEY = "tutti-theme";

/** A browser may deny storage to a local file. The theme then follows the system's. */
function accessStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

function mountTheme() {
  const root = document.documentElement;
  for (const { name, color } of categories) root.style.setProperty(`--${name}`, color);
  const saved = accessStorage((storage) => storage.getItem(THEME_KEY));
  root.classList.toggle(
    "dark",
    saved ? saved === "dark" : matchMedia("(prefers-color-scheme: dark)").matches,
  );
  byId("theme").addEventListener("click", () => {
    const theme = root.classList.toggle("dark") ? "dark" : "light";
    accessStorage((storage) => storage.setItem(THEME_KEY, theme));
  });
}

mountTheme();
mountNavigation();
mountSummary();
mountWaitGraph();
mountLegend();
mountTimeline();
mountPlayer();
mountOperations();
mountGraphs();
mountInspector();
mountTraffic();
mountCurves();
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") clearSelection();
});
restoreState();
