// The report in a real browser. `pinspike` and `chromium` must be on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = `</script><img src=x onerror="document.title='ran'">"'&amp;`;
const folder = mkdtempSync(join(tmpdir(), "pinspike-report-"));
const report = pathToFileURL(join(folder, "report.html")).href;
const trouble = [];
let browser;
let page;

const pinspike = (...words) => execFileSync("pinspike", words, { cwd: folder, stdio: "pipe" });
const row = (check) => page.locator("tbody tr", { has: page.getByRole("rowheader", { name: check, exact: true }) });
const visibleChecks = () => page.locator("tbody tr:visible th").allTextContents();

before(async () => {
  pinspike("check", "codex@0.177.4", "--only", "rotation.new");
  const recording = join(folder, "target/pinspike/codex-0.177.4/rotation.new/terminal-1.cast");
  appendFileSync(recording, `${JSON.stringify([99, "o", `\x1b[?2026l\x1b[2J\x1b[H${HOSTILE}`])}\n`);

  cpSync(new URL("../records/codex", import.meta.url), join(folder, "records/codex"), { recursive: true });
  const file = join(folder, "records/codex/releases/0.154.0.json");
  const release = JSON.parse(readFileSync(file, "utf8"));
  release.checks["trust.symlink"] = { value: HOSTILE, excerpt: [`screen: ${HOSTILE}`] };
  writeFileSync(file, JSON.stringify(release));
  pinspike("report", "--output", "report.html");

  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
  page = await browser.newPage({ offline: true });
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === report || trouble.push(request.url()));
});

beforeEach(() => page.goto(report));

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("what changed comes first, as spans of releases", async () => {
  assert.match(await page.locator("tbody tr").first().getAttribute("class"), /changes/);
  assert.deepEqual(await row("rotation.new").getByRole("button").allTextContents(), ["rotates", "asks"]);
});

test("the filter matches ids, questions and values", async () => {
  await page.getByRole("searchbox").fill("ROTATION asks");
  assert.deepEqual(await visibleChecks(), ["rotation.new"]);
  await page.getByRole("searchbox").fill("which clock");
  assert.deepEqual(await visibleChecks(), ["rollout.name-time"]);
  await page.getByRole("checkbox").check();
  assert.deepEqual(await visibleChecks(), []);
});

test("a cell shows its evidence, and replays the terminal where there is a recording", async () => {
  await row("rotation.new").getByRole("button", { name: "rotates" }).click();
  assert.equal(await page.locator("#player").isVisible(), false);
  await page.keyboard.press("Escape");

  await row("rotation.new").getByRole("button", { name: "asks" }).click();
  assert.match(await page.locator("#facts").textContent(), /Where should the new conversation run\?/);
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator("#screen", { hasText: "The old answer" }).waitFor();
});

test("text from a record or a screen stays text, and the page asks for nothing", async () => {
  await row("trust.symlink").getByRole("button", { name: HOSTILE }).click();
  assert.equal(await page.locator("#facts dd").first().textContent(), HOSTILE);
  await page.keyboard.press("Escape");
  await row("rotation.new").getByRole("button", { name: "asks" }).click();
  assert.equal(await page.locator("#screen").textContent(), HOSTILE);

  assert.equal(await page.locator("img").count(), 0);
  assert.notEqual(await page.title(), "ran");
  assert.deepEqual(trouble, []);
});
