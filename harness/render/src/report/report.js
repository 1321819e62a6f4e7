/** @typedef {[seconds: number, keys: string, lines: number[]]} Frame */
/** @typedef {{ title: string, frames: Frame[] }} Replay */
/**
 * @typedef {object} Detail
 * @property {string} check
 * @property {string} question
 * @property {string} why
 * @property {string} releases
 * @property {string | null} value
 * @property {[label: string, text: string][]} facts
 * @property {Replay[]} replays
 */

/** A spike is over in a second or two, so frames are shown at a pace that can be read. */
const FRAME_MS = 400;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {(id: string, text: string) => void} */
const setText = (id, text) => {
  element(id, HTMLElement).textContent = text;
};

/** @type {Detail[]} */
const details = JSON.parse(element("details", HTMLScriptElement).text);
/** @type {string[]} */
const lines = JSON.parse(element("lines", HTMLScriptElement).text);
const filter = element("filter", HTMLInputElement);
const onlyChanges = element("only-changes", HTMLInputElement);
const dialog = element("evidence", HTMLDialogElement);
const recording = element("recording", HTMLSelectElement);
const slider = element("frame", HTMLInputElement);

/** @type {Replay[]} */
let replays = [];
/** @type {number | undefined} */
let timer;

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("tbody tr")].filter((row) => row instanceof HTMLElement);
  for (const row of rows) {
    const text = [row.dataset.question, ...[...row.children].map((cell) => cell.textContent)].join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word)) || (onlyChanges.checked && !row.matches(".changes"));
  }
  setText("count", `${rows.filter((row) => !row.hidden).length} of ${rows.length} checks`);
}

function showFrame() {
  const frame = replays[recording.selectedIndex]?.frames[slider.valueAsNumber];
  if (!frame) return;
  const [seconds, keys, numbers] = frame;
  setText("screen", numbers.map((number) => lines[number]).join("\n"));
  setText("clock", `${seconds.toFixed(2)} s${keys ? `, after typing ${keys}` : ""}`);
}

function pause() {
  clearInterval(timer);
  timer = undefined;
  setText("play", "Play");
}

function play() {
  if (slider.value === slider.max) slider.value = "0";
  showFrame();
  setText("play", "Pause");
  timer = setInterval(() => {
    slider.stepUp();
    showFrame();
    if (slider.value === slider.max) pause();
  }, FRAME_MS);
}

/** Opens on the last frame, which is what the check saw. */
function loadRecording() {
  pause();
  slider.max = String((replays[recording.selectedIndex]?.frames.length ?? 1) - 1);
  slider.value = slider.max;
  showFrame();
}

/** @param {Detail} detail */
function showEvidence(detail) {
  setText("title", `${detail.check} on ${detail.releases}`);
  setText("question", detail.question);
  setText("why", detail.why);
  /** @type {(tag: string, textContent: string) => HTMLElement} */
  const node = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  /** @type {Detail["facts"]} */
  const facts = [["value", detail.value ?? "not measured"], ...detail.facts];
  element("facts", HTMLElement).replaceChildren(
    ...facts.flatMap(([label, text]) => [node("dt", label), node("dd", text)]),
  );

  replays = detail.replays;
  element("player", HTMLElement).hidden = replays.length === 0;
  recording.replaceChildren(...replays.map((replay) => new Option(replay.title)));
  loadRecording();
  dialog.showModal();
}

document.querySelector("main")?.addEventListener("click", ({ target }) => {
  const detail = target instanceof HTMLElement ? details[Number(target.dataset.detail)] : undefined;
  if (detail) showEvidence(detail);
});
filter.addEventListener("input", applyFilter);
onlyChanges.addEventListener("change", applyFilter);
recording.addEventListener("change", loadRecording);
slider.addEventListener("input", () => {
  pause();
  showFrame();
});
element("play", HTMLElement).addEventListener("click", () => (timer === undefined ? play() : pause()));
dialog.addEventListener("close", pause);
applyFilter();
