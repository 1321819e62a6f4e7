// The findings between any two releases. What is a finding, whether it can break a host, and its place
// in the list all come with the records; this only joins steps together.
import { isThere, spansOf, valueAt } from "./data.js";
import { groups } from "./dom.js";

/** @import { Row } from "./data.js" */
/**
 * @typedef {object} Finding
 * @property {Row} row
 * @property {number} place
 * @property {string} effect
 * @property {boolean} breaking
 * @property {string | null} kind
 * @property {number} name
 * @property {number[]} owners
 * @property {number[]} reachedBy
 * @property {number | null} from
 * @property {number | null} to
 * @property {[last: number, first: number]} between
 */

/** @type {(row: Row, values: (number | undefined)[], between: [number, number]) => Finding[] | undefined} */
function step(row, [older, newer], between) {
  const packed = row.steps.find(([values]) => values[0] === older && values[1] === newer)?.[1];
  return packed?.map(([place, effect, breaking, kind, name, owners, reachedBy, from, to]) => {
    return { row, place, effect, breaking, kind, name, owners, reachedBy, from, to, between };
  });
}

/** @type {(finding: Finding) => boolean} */
const went = (finding) => finding.effect === "removed";
/** @type {(finding: Finding) => boolean} */
const came = (finding) => finding.from === null && !went(finding);

/** What is left of the changes to one item, once those that were undone are taken out. */
function lasting(/** @type {[Finding, ...Finding[]]} */ changes) {
  const [first] = changes;
  const last = changes.at(-1) ?? first;
  if (went(last)) return came(first) ? [] : [last];
  if (came(first)) {
    // To a host that never had it, it is only new, unless it must now be given.
    const arrival = changes.filter(came).at(-1) ?? first;
    return [last.effect === "required" ? { ...last, from: null, to: null } : arrival];
  }
  const altered = changes.filter((change) => change.from !== null);
  const [from, latest] = [altered[0]?.from ?? null, altered.at(-1)];
  return latest && latest.to !== from ? [{ ...latest, from }] : [];
}

/** @type {(row: Row, steps: Finding[], ends: number[]) => Finding[]} */
function composed(row, steps, ends) {
  const byOwner = steps.flatMap((finding) => finding.owners.map((owner) => ({ ...finding, owners: [owner] })));
  const left = groups(byOwner, ({ owners, kind, name }) => `${owners} ${kind} ${name}`).flatMap(lasting);
  // What came or went whole is one finding, so the changes within it are dropped.
  const whole = new Set(left.filter((finding) => finding.from === null).map((finding) => finding.name));
  const owners = ends.map((end) => new Set(row.items.filter((item) => isThere(item, end)).map(([parts]) => parts[0])));
  return left.filter(
    (finding) =>
      owners.every((there) => there.has(finding.owners[0])) || !finding.reachedBy.some((name) => whole.has(name)),
  );
}

/** @type {(row: Row, from: number, to: number) => Finding[]} */
function findingsOfRow(row, from, to) {
  const values = [valueAt(row, from), valueAt(row, to)];
  if (values.includes(undefined) || values[0] === values[1]) return [];
  const spans = spansOf(row).filter((span) => span.last >= from && span.first <= to);
  const steps = spans.flatMap((span, index) => {
    const before = spans[index - 1];
    return (before && step(row, [before.value, span.value], [before.last, span.first])) ?? [];
  });
  const dates = new Map(steps.map((finding) => [finding.place, finding.between]));
  const direct = step(row, values, [from, to]);
  const dated = direct?.map((finding) => ({ ...finding, between: dates.get(finding.place) ?? finding.between }));
  return dated ?? composed(row, steps, [from, to]);
}

/** Worst first, with one finding for a thing that several owners or checks have. */
export function findingsBetween(/** @type {Row[]} */ rows, /** @type {number} */ from, /** @type {number} */ to) {
  const width = (/** @type {Finding} */ { between }) => between[1] - between[0];
  const all = rows.flatMap((row) => findingsOfRow(row, from, to));
  all.sort((left, right) => left.place - right.place || width(left) - width(right));
  return groups(all, (finding) => finding.place).map((same) => {
    return { ...same[0], owners: [...new Set(same.flatMap((finding) => finding.owners))] };
  });
}
