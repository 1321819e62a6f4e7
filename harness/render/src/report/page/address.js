// All that the page shows is in its address, so that a view can be linked to, reloaded and gone back to.
import { make } from "./dom.js";

const FIELDS = /** @type {const} */ (["cli", "q", "from", "to", "show", "open", "check", "release", "item"]);

/** @typedef {Record<(typeof FIELDS)[number], string>} View */

export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {View} */ (Object.fromEntries(FIELDS.map((field) => [field, given.get(field) ?? ""])));
}

/** @param {Partial<View>} change */
function addressWith(change) {
  // A link leaves the dialog unless it is about it. An empty `#` would scroll to the top.
  const isInDialog = "release" in change || "item" in change;
  const view = { ...currentView(), ...(isInDialog ? {} : { check: "", release: "", item: "" }), ...change };
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value)).toString() || "cli="}`;
}

/** @type {(change: Partial<View>, replace?: boolean) => void} */
export function go(change, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(change));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @type {(change: Partial<View>, attributes: Record<string, string>, ...children: import("./dom.js").Child[]) => HTMLElement} */
export const link = (change, attributes, ...children) =>
  make("a", { href: addressWith(change), ...attributes }, ...children);

/** @type {(filter: string) => string[]} */
export const wordsOf = (filter) => filter.toLowerCase().match(/\S+/g) ?? [];
