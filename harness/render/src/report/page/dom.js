// Making elements. A string always becomes a text node, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flatMap((child) => child || []);

/** @type {(tag: string, attributes: Record<string, string>, ...children: Child[]) => HTMLElement} */
export function make(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

/** @type {(id: string, ...children: Child[]) => void} */
export const fill = (id, ...children) => element(id, HTMLElement).replaceChildren(...present(children));

/** @type {(text: string) => HTMLElement} */
export const code = (text) => make("code", {}, text);

/** A sentence in which only `code spans` are marked. @type {(text: string) => Child[]} */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The first few, with commas between. @type {(parts: Child[][], most: number, total?: number) => Child[]} */
export const someOf = (parts, most, total = parts.length) => [
  ...parts.slice(0, most).flatMap((part, index) => [index > 0 && ", ", ...part]),
  total > most && ` and ${total - most} more`,
];

/**
 * @template T
 * @param {T[]} things
 * @param {(thing: T) => unknown} key
 * @returns {[T, ...T[]][]} In the order of each group's first.
 */
export function groups(things, key) {
  /** @type {Map<unknown, [T, ...T[]]>} */
  const found = new Map();
  for (const thing of things) {
    const group = found.get(key(thing));
    if (group) group.push(thing);
    else found.set(key(thing), [thing]);
  }
  return [...found.values()];
}
