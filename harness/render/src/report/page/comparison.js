// Two releases compared, as `pinspike diff` tells it: what can break first, and the rest as a count.
import { link, wordsOf } from "./address.js";
import { findingsBetween } from "./compose.js";
import { hasAll, nameOf, releaseNamed, rowHas, spansOf, textOf, valueAt, whenOf } from "./data.js";
import { code, count, element, fill, groups, make, prose, someOf } from "./dom.js";

/** @import { View } from "./address.js" */
/** @import { Finding } from "./compose.js" */
/** @import { Cli, Row } from "./data.js" */

/** Until more is asked for, the list has this many lines, and each line this many names. */
const FIRST_LINES = 6;
const FIRST_NAMES = 6;

/** The older and the newer release: by default the last two pins, or failing those the ends. */
export function endsOf(/** @type {Cli} */ cli, /** @type {View} */ view) {
  const pins = cli.releases.flatMap((release, index) => (release.pinned ? [index] : []));
  const [older = 0, newer = cli.releases.length - 1] = pins.length > 1 ? pins.slice(-2) : [];
  const ends = [releaseNamed(cli, view.from) ?? older, releaseNamed(cli, view.to) ?? newer];
  return /** @type {[number, number]} */ ([Math.min(...ends), Math.max(...ends)]);
}

/** @type {(select: string, cli: Cli, chosen: number) => void} */
export function offerReleases(select, cli, chosen) {
  const options = cli.releases.map(({ name, pinned }) => new Option(pinned ? `${name} (pin)` : name, name));
  fill(select, ...options.reverse());
  element(select, HTMLSelectElement).value = nameOf(cli, chosen);
}

/**
 * One line for the findings that differ only in their names, such as the flags that a command lost.
 * It says when, if the records say more than that it was between `ends`.
 * @type {(cli: Cli, findings: Finding[], ends?: number[], most?: number) => HTMLElement[]}
 */
export function findingLines(cli, findings, ends = [], most = Infinity) {
  const alike = (/** @type {Finding} */ one) =>
    one.kind ? `${one.effect} ${one.kind} ${one.owners} ${one.between} ${one.row.id}` : one;
  return groups(findings, alike).map((line) => {
    const [{ row, effect, breaking, kind, owners, between }] = line;
    const at = { cli: cli.id, check: row.id, release: nameOf(cli, between[1]) };
    const change = (/** @type {Finding} */ { from, to }) => [code(textOf(from)), " → ", code(textOf(to))];
    const name = (/** @type {Finding} */ one) => [
      link({ ...at, item: textOf(one.name) }, {}, code(textOf(one.name))),
      ...(one.from === null ? [] : [" (", ...change(one), ")"]),
    ];
    const ownerNames = owners.map((owner) => [textOf(owner)]).sort();
    const noun = ` ${kind?.split(" ").at(-1)}${line.length > 1 ? "s" : ""} `;
    const what = kind
      ? [...someOf(ownerNames, most / 3), noun, ...someOf(line.map(name), most)]
      : [link({ ...at, item: "" }, {}, ...prose(row.question)), " ", ...change(line[0])];
    const when = `${between}` !== `${ends}` && make("span", { class: "when" }, `, ${whenOf(cli, ...between)}`);
    const mark = make("b", { class: breaking ? "breaks" : "", "data-effect": effect }, effect);
    return make("li", {}, mark, make("span", {}, ...what, when));
  });
}

/** @type {(finding: Finding, words: string[]) => boolean} */
function findingHas({ row, effect, kind, name, owners, reachedBy, from, to }, words) {
  if (!kind && rowHas(row, words)) return true;
  return hasAll([row.id, effect, kind, ...[name, ...owners, ...reachedBy, from, to].map(textOf)].join(" "), words);
}

/** Says how much the comparison could not see, and which of those checks changed thereabouts. */
function unmeasuredNote(/** @type {Cli} */ cli, /** @type {Row[]} */ rows, /** @type {number[]} */ ends) {
  const [from = 0, to = 0] = ends;
  const unmeasured = rows.filter((row) => ends.some((end) => valueAt(row, end) === undefined));
  const mayDiffer = unmeasured.filter((row) =>
    spansOf(row).some((span, index, spans) => span.first > from && (spans[index - 1]?.last ?? to) < to),
  );
  const links = mayDiffer.map((row) => [link({ check: row.id }, {}, code(row.id))]);
  const command = `pinspike diff ${cli.id} ${nameOf(cli, from)} ${nameOf(cli, to)}`;
  return [
    unmeasured.length > 0 && `No value on one of the two: ${count(unmeasured.length, "check")}. `,
    ...(links.length > 0 ? ["These may have changed here: ", ...someOf(links, 12), ". "] : []),
    unmeasured.length > 0 ? "To measure them, and find your own lines: " : "To find your own lines: ",
    code(`${command} --scan .`),
  ];
}

/** @type {(cli: Cli, view: View) => void} */
export function showComparison(cli, view) {
  const [[from, to], words] = [endsOf(cli, view), wordsOf(view.q)];
  element("comparison", HTMLElement).hidden = cli.releases.length < 2;
  offerReleases("from", cli, from);
  offerReleases("to", cli, to);

  const rows = cli.rows.filter((row) => row.kind !== "obligation");
  const findings = findingsBetween(rows, from, to).filter((finding) => findingHas(finding, words));
  const breaking = findings.filter((finding) => finding.breaking);
  const others = findings.filter((finding) => !finding.breaking);
  const lines = findingLines(cli, breaking, [from, to], view.show ? Infinity : FIRST_NAMES);
  const isCut = !view.show && lines.length > FIRST_LINES;
  const show = (/** @type {string} */ show, /** @type {string} */ text) => link({ show }, { id: `show-${show}` }, text);

  const rest = others.length > 0 ? `, ${count(others.length, "other")}` : "";
  const summary = findings.length > 0 ? `${count(breaking.length, "change")} that can break you${rest}` : "No change";
  fill("summary", summary, words.length > 0 && ` (filtered by “${view.q.trim()}”)`);
  const otherLines = view.show === "all" ? findingLines(cli, others, [from, to]) : [];
  fill("findings", ...(isCut ? lines.slice(0, FIRST_LINES) : lines), ...otherLines);
  fill(
    "more",
    !view.show && (isCut || breaking.length > FIRST_NAMES) && show("breaking", "Show all that can break you"),
    view.show !== "all" && others.length > 0 && show("all", `Show the ${count(others.length, "other")} too`),
    view.show && show("", "Show fewer"),
  );
  fill("next", ...unmeasuredNote(cli, rows, [from, to]));
}
