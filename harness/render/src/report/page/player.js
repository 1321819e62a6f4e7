// A run's recordings: a terminal to replay, or an exchange over pipes to read.
import { textOf } from "./data.js";
import { element, fill, make } from "./dom.js";

/** @import { Recording } from "./data.js" */

/** A spike is over in a second or two, so frames are shown at a pace that can be read. */
const FRAME_MS = 400;

/** By what follows the escape character. @type {Record<string, string>} */
const SEQUENCES = {
  "": "Esc",
  "[A": "Up",
  "[B": "Down",
  "[C": "Right",
  "[D": "Left",
  "[H": "Home",
  "[F": "End",
  "[Z": "Shift-Tab",
  "[3~": "Delete",
  "[5~": "Page Up",
  "[6~": "Page Down",
  "[200~": "start of paste",
  "[201~": "end of paste",
};
/** @type {Record<string, string>} */
const CONTROL_KEYS = { "\r": "Enter", "\t": "Tab", "\x7f": "Backspace" };
/** By the mark that starts a line of `commands.txt`. @type {Record<string, string>} */
const SPEAKERS = { "$ ": "ran", "> ": "sent", "< ": "stdout", "! ": "stderr" };

const chooser = element("recording", HTMLSelectElement);
const slider = element("frame", HTMLInputElement);

/** @type {Recording[]} */
let recordings = [];
/** @type {number | undefined} */
let timer;

/** @param {string} typed */
function keyNames(typed) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: keys are control characters
  return typed.split(/(\x1b(?:\[[\d;]*[A-Za-z~])?|[\0-\x1f\x7f])/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] === "\x1b") return make("kbd", {}, SEQUENCES[part.slice(1)] ?? `Esc ${part.slice(1)}`);
    return make("kbd", {}, CONTROL_KEYS[part] ?? `Ctrl-${String.fromCharCode(part.charCodeAt(0) + 64)}`);
  });
}

function showFrame() {
  const frames = recordings[chooser.selectedIndex]?.frames.slice(0, slider.valueAsNumber + 1) ?? [];
  const [seconds = 0, , lines = []] = frames.at(-1) ?? [];
  const typed = frames.map(([, keys]) => keys).join("");
  fill("screen", lines.map(textOf).join("\n"));
  fill("clock", `${seconds.toFixed(2)} s`);
  fill("keys", typed ? "Typed so far: " : "Nothing typed so far.", ...keyNames(typed));
}

export function pause() {
  clearInterval(timer);
  timer = undefined;
  fill("play", "Play");
}

function play() {
  if (slider.value === slider.max) slider.value = "0";
  showFrame();
  fill("play", "Pause");
  timer = setInterval(() => {
    slider.stepUp();
    showFrame();
    if (slider.value === slider.max) pause();
  }, FRAME_MS);
}

/** @param {string} line */
function exchangeLine(line) {
  const speaker = SPEAKERS[line.slice(0, 2)];
  const said = make("code", {}, speaker ? line.slice(2) : line);
  return make("li", { class: speaker ?? "note" }, make("b", {}, speaker), said);
}

/** A terminal opens on its last frame, which is what the check saw. */
function loadRecording() {
  const { label = "", frames = [], exchange = [] } = recordings[chooser.selectedIndex] ?? {};
  pause();
  element("control", HTMLElement).hidden = label !== "control";
  element("terminal", HTMLElement).hidden = frames.length === 0;
  fill("exchange", ...exchange.map(textOf).map(exchangeLine));
  slider.max = String(Math.max(frames.length - 1, 0));
  slider.value = slider.max;
  showFrame();
}

/** Offers the check's own launches first, then those that its run shared, and controls last. */
export function showRun(/** @type {Recording[]} */ run, /** @type {string} */ check) {
  const rank = (/** @type {Recording} */ { label }) => ({ [check]: 0, "": 1, control: 3 })[label] ?? 2;
  recordings = [...run].sort((left, right) => rank(left) - rank(right));
  const title = (/** @type {Recording} */ one) =>
    [one.title, one.title, `for ${one.label}: ${one.title}`, `control: ${one.title}`][rank(one)];
  element("player", HTMLElement).hidden = run.length === 0;
  fill("recording", ...recordings.map((one) => new Option(title(one))));
  loadRecording();
}

chooser.addEventListener("change", loadRecording);
slider.addEventListener("input", () => {
  pause();
  showFrame();
});
element("play", HTMLElement).addEventListener("click", () => (timer === undefined ? play() : pause()));
