// The dialog: one check on one release. All that it quotes is from that release.
import { go, link, wordsOf } from "./address.js";
import { findingLines, offerReleases } from "./comparison.js";
import { findingsBetween } from "./compose.js";
import { data, isThere, itemsWith, nameOf, rangeOf, releaseNamed, spansOf, stretchAt, textOf, whenOf } from "./data.js";
import { code, count, element, fill, make, prose, someOf } from "./dom.js";
import { lifeOf, toneOf } from "./grid.js";
import { pause, showRun } from "./player.js";

/** @import { View } from "./address.js" */
/** @import { Cli, Row } from "./data.js" */
/** @import { Child } from "./dom.js" */

const MAX_ITEMS = 100;

const dialog = element("evidence", HTMLDialogElement);

/** @type {(cli: Cli, row: Row, release: number) => [label: string, ...text: Child[]][]} */
function factsOf(cli, row, release) {
  const [, , value, excerpt] = stretchAt(row, release) ?? [];
  const [whole, brief] = row.values[value ?? -1] ?? [];
  const spans = spansOf(row);
  const index = whole === undefined ? -1 : spans.findIndex((span) => span.last >= release);
  const [before, span] = [spans[index - 1], spans[index]];
  /** @type {ReturnType<typeof factsOf>} */
  const facts = [["value", whole === undefined ? "not measured" : code((row.items.length > 0 && brief) || whole)]];
  if (before && span) {
    const old = row.values[before.value]?.[1] ?? "";
    facts.push(["before", code(old), `; it changed ${whenOf(cli, before.last, span.first)}`]);
  }
  for (const line of textOf(excerpt).split("\n").filter(Boolean)) {
    const [, label = "seen", text = line] = line.match(/^(.+?): (.*)$/) ?? [];
    facts.push([label, code(text)]);
  }
  if (whole && row.belief && row.belief[0] !== whole) facts.push(["commonly believed", ...prose(row.belief[1])]);
  const recorded = row.runs.map(([other]) => [link({ release: nameOf(cli, other) }, {}, nameOf(cli, other))]);
  if (row.runs.some(([other]) => other !== release)) facts.push(["recordings", ...someOf(recorded, Infinity)]);
  facts.push(["run it", code(`pinspike check ${cli.id}@${nameOf(cli, release)} --only ${row.id}`)]);
  if (row.reliedOn.length > 0) facts.push(["relied on by", row.reliedOn.join(", ")]);
  return facts;
}

/** What came and went with the release's value, and its items. */
function showInventory(/** @type {Cli} */ cli, /** @type {Row} */ row, /** @type {number} */ release, wanted = "") {
  const spans = spansOf(row);
  const before = spans.filter((span) => span.last < release).at(-1);
  const findings = before ? findingsBetween([row], before.last, release) : [];
  const words = wordsOf(wanted);
  const items = words.length > 0 ? itemsWith(row, words) : row.items.filter((item) => isThere(item, release));
  const lines = items.slice(0, MAX_ITEMS).map((item) => {
    const [owner, kind, name = "", detail] = item[0].map(textOf);
    const life = make("span", { class: "when" }, ` on ${lifeOf(cli, row, item)}`);
    return make("li", {}, `${owner} ${kind} `, code(name), detail && `: ${detail},`, life);
  });
  const more = items.length > MAX_ITEMS && `${count(items.length - MAX_ITEMS, "more item")}; search to see them.`;
  element("item", HTMLInputElement).value = wanted;
  fill("items", ...lines, more && make("li", {}, more), items.length === 0 && make("li", {}, "No such item."));
  const named = findings.filter((finding) => textOf(finding.name) === wanted);
  fill("changes", ...findingLines(cli, wanted ? named : findings));
}

/** @type {(cli: Cli, view: View) => void} */
export function showEvidence(cli, view) {
  const row = cli.rows.find((row) => row.id === view.check);
  if (!row) {
    pause();
    return dialog.close();
  }
  const spans = spansOf(row);
  const newest = spans.at(-1);
  const recorded = row.runs.filter(([release]) => release >= (newest?.first ?? 0)).at(-1)?.[0];
  const release = releaseNamed(cli, view.release) ?? recorded ?? newest?.last ?? cli.releases.length - 1;

  fill("title", row.id);
  offerReleases("release", cli, release);
  fill("question", ...prose(row.question));
  fill("why", ...prose(row.why));
  const chips = spans.map(({ first, last, value, measured }) => {
    const isCurrent = first <= release && release <= last;
    const attributes = { id: `span-${first}`, class: toneOf(row, value), "aria-current": String(isCurrent) };
    const text = [code(row.values[value]?.[1] ?? ""), ` ${rangeOf(cli, first, last)}`];
    if (measured <= last - first) text.push(`, measured on ${measured}`);
    return link({ release: nameOf(cli, first) }, attributes, ...text);
  });
  fill("spans", ...chips);
  const facts = factsOf(cli, row, release);
  fill("facts", ...facts.flatMap(([label, ...text]) => [make("dt", {}, label), make("dd", {}, ...text)]));
  element("inventory", HTMLElement).hidden = row.items.length === 0;
  if (row.items.length > 0) showInventory(cli, row, release, view.item);
  showRun(data.runs[row.runs.find(([other]) => other === release)?.[1] ?? -1] ?? [], row.id);
  if (!dialog.open) dialog.showModal();
}

const leave = () => go({});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  leave();
});
element("close", HTMLElement).addEventListener("click", leave);
