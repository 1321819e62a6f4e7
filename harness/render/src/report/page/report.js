// Draws the page from its address, and turns what the reader does into a new address.
import { currentView, go, link, wordsOf } from "./address.js";
import { endsOf, showComparison } from "./comparison.js";
import { data, rowHas } from "./data.js";
import { element, fill, make } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { showGrid } from "./grid.js";

/** The view that the page under the dialog was drawn for. Leaving that alone keeps focus and scroll. */
let drawn = "";

function draw() {
  const view = currentView();
  const cli = data.clis.find(({ id }) => id === view.cli) ?? data.clis[0];
  if (!cli) return;
  const focused = document.activeElement;
  const wanted = JSON.stringify([cli.id, view.q, view.from, view.to, view.show, view.open, innerWidth]);
  if (wanted !== drawn) {
    drawn = wanted;
    const words = wordsOf(view.q);
    const tabs = data.clis.map(({ id, title, rows }) => {
      const hits = words.length > 0 && make("small", {}, ` ${rows.filter((row) => rowHas(row, words)).length}`);
      const to = { cli: id, from: "", to: "", open: "" };
      return link(to, { id: `cli-${id}`, "aria-current": String(id === cli.id) }, title, hits);
    });
    fill("clis", ...tabs);
    element("q", HTMLInputElement).value = view.q;
    showComparison(cli, view);
    showGrid(cli, view, endsOf(cli, view));
  }
  document.title = `${view.check || "What changed"} in ${cli.title} · pinspike`;
  showEvidence(cli, view);
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

for (const field of /** @type {const} */ (["q", "item"])) {
  const input = element(field, HTMLInputElement);
  // One search is one step of Back, however many keys it took.
  input.addEventListener("input", () => go({ [field]: input.value }, currentView()[field] !== ""));
}
const chosen = (/** @type {string} */ id) => element(id, HTMLSelectElement).value;
element("ends", HTMLElement).addEventListener("change", () => go({ from: chosen("from"), to: chosen("to") }));
element("release", HTMLElement).addEventListener("change", () => go({ release: chosen("release") }));
addEventListener("popstate", draw);
addEventListener("resize", draw);
draw();
