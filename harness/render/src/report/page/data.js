// The records, as rows.rs and recordings.rs pack them. A release or a value is its index in its list.
import { element } from "./dom.js";

/** @typedef {number} TextNumber An index into `texts`. */
/** @typedef {[first: number, last: number, value: number | null, excerpt: TextNumber]} Stretch */
/** @typedef {[parts: TextNumber[], turns: number[]]} Item Owner, kind, name and detail; where it came and went. */
/**
 * @typedef {[place: number, effect: string, breaking: boolean, kind: string | null, name: TextNumber,
 *   owners: TextNumber[], reachedBy: TextNumber[], from: TextNumber | null, to: TextNumber | null]} PackedFinding
 */
/**
 * @typedef {object} Row
 * @property {string} id
 * @property {"fact" | "guarantee" | "obligation"} kind
 * @property {string} question
 * @property {string} why
 * @property {[value: string, text: string] | null} belief
 * @property {string[]} reliedOn
 * @property {[whole: string, brief: string][]} values
 * @property {Stretch[]} stretches
 * @property {[values: [number, number], findings: PackedFinding[]][]} steps
 * @property {Item[]} items
 * @property {[release: number, run: number][]} runs
 */
/** @typedef {{ name: string, pinned: boolean, follows: boolean }} Release */
/** @typedef {{ id: string, title: string, releases: Release[], rows: Row[], notMeasured: string[] }} Cli */
/** @typedef {[seconds: number, keys: string, lines: TextNumber[]]} Frame */
/** @typedef {{ title: string, label: string, frames: Frame[], exchange: TextNumber[] }} Recording */
/** @typedef {{ first: number, last: number, value: number, measured: number }} Span */

/** @type {{ clis: Cli[], runs: Recording[][], texts: string[] }} */
export const data = JSON.parse(element("data", HTMLScriptElement).text);

/** @type {(number: TextNumber | null | undefined) => string} */
export const textOf = (number) => data.texts[number ?? -1] ?? "";

/** @type {(cli: Cli, release: number) => string} */
export const nameOf = (cli, release) => cli.releases[release]?.name ?? "";

/** @type {(cli: Cli, first: number, last: number) => string} */
export const rangeOf = (cli, first, last) => nameOf(cli, first) + (first < last ? ` to ${nameOf(cli, last)}` : "");

/** @type {(cli: Cli, name: string) => number | undefined} */
export function releaseNamed(cli, name) {
  const index = cli.releases.findIndex((release) => release.name === name);
  return index < 0 ? undefined : index;
}

/** @type {(row: Row, release: number) => Stretch | undefined} */
export const stretchAt = (row, release) => row.stretches.find(([first, last]) => first <= release && release <= last);

/** @type {(row: Row, release: number) => number | undefined} */
export const valueAt = (row, release) => stretchAt(row, release)?.[2] ?? undefined;

/** @type {(item: Item, release: number) => boolean} */
export const isThere = ([, turns], release) => turns.filter((turn) => turn <= release).length % 2 === 1;

/** Each span is the releases with one value, and any between them that were not measured. @param {Row} row */
export function spansOf(row) {
  /** @type {Span[]} */
  const spans = [];
  for (const [first, last, value] of row.stretches) {
    if (value === null) continue;
    const [span, measured] = [spans.at(-1), last - first + 1];
    if (span?.value === value) Object.assign(span, { last, measured: span.measured + measured });
    else spans.push({ first, last, value, measured });
  }
  return spans;
}

/** When a change came, given the last release without it and the first with it. */
export const whenOf = (/** @type {Cli} */ cli, /** @type {number} */ last, /** @type {number} */ first) =>
  last + 1 === first && cli.releases[first]?.follows
    ? `in ${nameOf(cli, first)}`
    : `between ${nameOf(cli, last)} and ${nameOf(cli, first)}`;

/** @type {(text: string, words: string[]) => boolean} */
export const hasAll = (text, words) => words.every((word) => text.toLowerCase().includes(word));

const lowered = data.texts.map((text) => text.toLowerCase());

/** The items that have every word, leaving aside words that the check's id has. An exact name comes first. */
export function itemsWith(/** @type {Row} */ row, /** @type {string[]} */ words) {
  const rest = words.filter((word) => !row.id.includes(word));
  const wanted = rest.length > 0 ? rest : words;
  const isExact = (/** @type {Item} */ [[, , name = 0]]) => Number(lowered[name] === wanted.join(" "));
  return row.items
    .filter(([parts]) => wanted.every((word) => parts.some((part) => lowered[part]?.includes(word))))
    .sort((left, right) => isExact(right) - isExact(left));
}

/** @type {(row: Row, words: string[]) => boolean} */
export function rowHas(row, words) {
  const excerpts = row.stretches.map((stretch) => textOf(stretch[3]));
  const own = [row.id, row.kind, row.question, ...row.values.map(([, brief]) => brief), ...new Set(excerpts)];
  const texts = [own.join("\n"), ...row.values.map(([whole]) => whole)];
  return texts.some((text) => hasAll(text, words)) || itemsWith(row, words).length > 0;
}
