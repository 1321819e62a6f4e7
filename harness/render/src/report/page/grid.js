// One row for each check, by topic, with a bar for each span of releases that has one value.
import { link, wordsOf } from "./address.js";
import { itemsWith, nameOf, rangeOf, rowHas, spansOf, textOf, valueAt } from "./data.js";
import { code, count, element, fill, groups, make, prose, someOf } from "./dom.js";

/** @import { View } from "./address.js" */
/** @import { Cli, Item, Row } from "./data.js" */

const TONES = 5;
const LABEL_PX = 64;
const MAX_HITS = 3;
/** A folded topic shows this many of its checks that changed. */
const FIRST_ROWS = 4;

/** @type {(row: Row) => boolean} */
const isNotable = (row) => row.values.length > 1 || toneOf(row, 0) === "broken";

/** @type {(row: Row, value: number) => string} */
export function toneOf(row, value) {
  const whole = row.values[value]?.[0];
  if (whole === "broken" && row.kind !== "fact") return "broken";
  if (whole === "n/a") return "absent";
  return row.values.length === 1 ? "steady" : `tone-${value % TONES}`;
}

/** @type {(cli: Cli, first: number, last: number) => string} */
const placed = ({ releases: { length } }, first, last) =>
  `left:${(100 * first) / length}%;width:${(100 * (last - first + 1)) / length}%`;

/** The releases that have an item. @type {(cli: Cli, row: Row, item: Item) => string} */
export function lifeOf(cli, row, [, turns]) {
  const spans = spansOf(row);
  const lastBefore = (turn = Infinity) => spans.filter((span) => span.last < turn).at(-1)?.last ?? 0;
  return turns.flatMap((turn, index) => (index % 2 ? [] : rangeOf(cli, turn, lastBefore(turns[index + 1])))).join(", ");
}

/** @type {(cli: Cli, row: Row) => HTMLElement} */
function timeline(cli, row) {
  const bars = spansOf(row).map(({ first, last, value, measured }) => {
    const [brief, width] = [row.values[value]?.[1], last - first + 1];
    const gaps = measured < width ? `, measured on ${measured} of these ${width}` : "";
    const title = `${brief} on ${rangeOf(cli, first, last)}${gaps}`;
    const attributes = { class: `bar ${toneOf(row, value)}${gaps && " sampled"}`, style: placed(cli, first, last) };
    // An inventory's news is at the start of a span. Otherwise a recording says most.
    const recorded = row.runs.filter(([release]) => first <= release && release <= last).at(-1)?.[0];
    const release = nameOf(cli, row.items.length > 0 ? first : (recorded ?? last));
    const to = { cli: cli.id, check: row.id, release, item: "" };
    return link(to, { ...attributes, title, "aria-label": title, tabindex: "-1" }, make("span", {}, brief));
  });
  return make("div", { class: "timeline" }, ...bars);
}

/** @type {(cli: Cli, row: Row, words: string[]) => HTMLElement} */
function gridRow(cli, row, words) {
  const newest = spansOf(row).at(-1);
  const brief = newest ? row.values[newest.value]?.[1] : "not measured";
  const isOld = newest && newest.last < cli.releases.length - 1;
  const items = words.length > 0 ? itemsWith(row, words) : [];
  const hits = items.slice(0, MAX_HITS).map((item) => {
    const [owner, kind, name = ""] = item[0].map(textOf);
    const at = { cli: cli.id, check: row.id, release: "", item: name };
    return [`${owner} ${kind} `, link(at, {}, code(name)), ` (${lifeOf(cli, row, item)})`];
  });
  const name = make("small", {}, row.id, row.kind !== "fact" && make("i", {}, row.kind));
  return make(
    "li",
    { class: "row", "data-check": row.id },
    link({ cli: cli.id, check: row.id }, { class: "question" }, ...prose(row.question), name),
    timeline(cli, row),
    make("div", { class: "newest", title: brief ?? "" }, brief, isOld && ` (on ${nameOf(cli, newest.last)})`),
    hits.length > 0 && make("p", { class: "hits" }, ...someOf(hits, MAX_HITS, items.length)),
  );
}

/** Names the ends, the pins and then other releases, as far as there is room. */
function showAxis(/** @type {Cli} */ cli, /** @type {[number, number]} */ ends) {
  const { length } = cli.releases;
  const pins = cli.releases.flatMap((release, index) => (release.pinned ? [index] : []));
  const ticks = pins.map((pin) => make("i", { style: placed(cli, pin, pin) }));
  const width = element("axis", HTMLElement).clientWidth;
  /** @type {number[]} */
  const taken = [];
  const labels = [length - 1, 0, ...pins.reverse(), ...cli.releases.keys()].map((release) => {
    const left = Math.min(Math.max((width * (release + 0.5)) / length - LABEL_PX / 2, 0), width - LABEL_PX);
    const room = LABEL_PX + (pins.includes(release) ? 2 : 24);
    if (length === 0 || taken.some((other) => Math.abs(other - left) < room)) return null;
    taken.push(left);
    const style = `left:${(100 * left) / width}%;width:${LABEL_PX}px`;
    return make("span", { class: pins.includes(release) ? "pin" : "", style }, nameOf(cli, release));
  });
  fill("axis", length > 1 && make("u", { style: placed(cli, ...ends) }), ...ticks, ...labels);
}

/** @type {(cli: Cli, view: View, ends: [number, number]) => void} */
export function showGrid(cli, view, ends) {
  const [words, opened] = [wordsOf(view.q), wordsOf(view.open)];
  const rows = cli.rows.filter((row) => rowHas(row, words));
  // In each topic, what differs between the compared releases comes first.
  const differs = (/** @type {Row} */ row) => Number(valueAt(row, ends[0]) !== valueAt(row, ends[1]));
  rows.sort((left, right) => differs(right) - differs(left));
  const topicOf = (/** @type {Row} */ row) => row.id.split(".")[0] ?? "";
  const topics = groups(rows, topicOf).map((all) => ({ name: topicOf(all[0]), all, notable: all.filter(isNotable) }));
  topics.sort((left, right) => +!left.notable.length - +!right.notable.length || left.name.localeCompare(right.name));

  const sections = topics.map(({ name, all, notable }) => {
    const hidden = all.length - Math.min(notable.length, FIRST_ROWS);
    const canFold = words.length === 0 && topics.length > 1 && hidden > 0;
    const isOpen = !canFold || opened.includes(name);
    const open = (isOpen ? opened.filter((other) => other !== name) : [...opened, name]).join(" ");
    const changed = notable.length - FIRST_ROWS;
    const isMeasured = all.every((row) => row.values.length > 0);
    const what =
      changed > 0 ? `${hidden} more, of which ${changed} changed` : `${hidden} ${isMeasured ? "unchanged" : "more"}`;
    const fold = link({ open }, { id: `fold-${name}` }, `${isOpen ? "hide" : "show"} ${what}`);
    const ordered = [...notable, ...all.filter((row) => !isNotable(row))];
    const shown = ordered.slice(0, isOpen ? all.length : all.length - hidden).map((row) => gridRow(cli, row, words));
    const heading = make("div", { class: "topic" }, make("h3", {}, name), canFold && fold);
    return make("section", { class: shown.length > 0 ? "" : "folded" }, heading, make("ul", {}, ...shown));
  });
  const changing = rows.filter((row) => row.values.length > 1).length;
  const total = `${words.length > 0 ? `${rows.length} of ` : ""}${count(cli.rows.length, "check")}`;
  fill("count", `${total} on ${count(cli.releases.length, "release")}; ${changing} changed`);
  fill("topics", ...sections, rows.length === 0 && make("p", {}, `No check of ${cli.title} has all of those words.`));
  fill("not-measured", ...cli.notMeasured.map((line) => make("li", {}, ...prose(line))));
  showAxis(cli, ends);
}
