// The report in a real browser. `pinspike` and `chromium` must be on PATH.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = `</script><img src=x onerror="document.title='ran'">"'&amp;`;
const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 390, height: 800 },
];
const folder = mkdtempSync(join(tmpdir(), "pinspike-report-"));
const address = (name) => pathToFileURL(join(folder, `${name}.html`)).href;
const trouble = [];
let browser;
let page;

const run = (words) => spawnSync("pinspike", words.split(" "), { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
function pinspike(words) {
  const { status, stdout, stderr } = run(words);
  assert.equal(status, 0, stdout + stderr);
}
const read = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

async function open(hash, name = "real") {
  await page.goto("about:blank");
  await page.goto(`${address(name)}#${hash}`);
}
const row = (check) => page.locator(`[data-check="${check}"]`);
const text = (selector) => page.locator(selector).innerText();
const texts = (selector) => page.locator(selector).allTextContents();
const shownChecks = () => page.locator("[data-check]").evaluateAll((rows) => rows.map((row) => row.dataset.check));

/** A made-up protocol on the made-up release 9.N.0, with its items in stored order. */
function protocolOn(number) {
  const [hasFork, hasRollback] = [number >= 20, number < 100];
  return [
    hasFork && `Fork\t${number < 30 ? "field" : "required field"}\tpath`,
    `Start\t${number < 120 ? "field" : "required field"}\tcwd`,
    number >= 40 && number < 50 && "server\tmethod\tthread/brief",
    hasFork && "server\tmethod\tthread/fork\tFork",
    hasRollback && "server\tmethod\tthread/rollback",
    "server\tmethod\tthread/start\tStart",
  ].filter(Boolean);
}

/** A record of 150 made-up releases. Returns an inventory's file. */
function writeLongRecord() {
  const check = (id, more) => ({ id, kind: "fact", question: `What of ${id}?`, why: "", ...more });
  const checks = [
    check("ours.protocol", { inventory: true }),
    check("ours.late"),
    check("ours.pins"),
    check("ours.text"),
  ];
  write("long/codex/checks.json", JSON.stringify({ ...read("records/codex/checks.json"), checks }));
  const pins = [0, 75, 149];
  const digest = `linux-x64 = "sha512-${"A".repeat(86)}=="`;
  write("long/codex/pins.toml", `format = 1\n${pins.map((pin) => `[pins."9.${pin}.0"]\n${digest}\n`).join("")}`);
  const available = Array.from({ length: 150 }, (_, number) => `9.${number}.0`);
  write("long/codex/published.json", JSON.stringify({ format: 1, available, unpackaged: [] }));
  let file;
  for (const [number, release] of available.entries()) {
    const items = protocolOn(number).map((item) => `${item}\n`);
    const name = createHash("sha256").update(items.join("")).digest("hex").slice(0, 12);
    file = `long/codex/inventories/ours.protocol/${name}.txt`;
    write(file, `from nothing\n+${items.join("+")}`);
    const values = {
      "ours.protocol": { value: `${items.length} entries, ${name}` },
      "ours.late": { value: number < 149 ? "accepted" : "rejected at the start" },
      "ours.text": { value: HOSTILE, excerpt: [`screen: ${HOSTILE}`] },
      ...(pins.includes(number) && { "ours.pins": { value: number < 149 ? "old" : "new" } }),
    };
    const stored = { format: 1, release, platform: "linux-x64", checks: values };
    write(`long/codex/releases/${release}.json`, JSON.stringify(stored));
  }
  return file;
}

before(async () => {
  const live = ["rotation.new", "trust.override-inline", "login.status", "context.global", "app-server.bad-params"];
  pinspike(`check codex@0.177.4 --only ${live.join(" --only ")}`);
  const recording = join(folder, "target/pinspike/codex-0.177.4/rotation.new/terminal-1.cast");
  appendFileSync(recording, `${JSON.stringify([99, "o", `\x1b[?2026l\x1b[2J\x1b[H${HOSTILE}`])}\n`);
  cpSync(new URL("../records/codex", import.meta.url), join(folder, "records/codex"), { recursive: true });
  pinspike("report codex --output real.html");
  writeLongRecord();
  pinspike("report codex --records long --only ours.* --output long.html");

  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
  page = await browser.newPage({ offline: true });
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url().startsWith(pathToFileURL(folder).href) || trouble.push(request.url()));
});

beforeEach(() => page.setViewportSize(DESKTOP));

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("a comparison counts what diff counts, and dates what changed", async () => {
  for (const [from, to] of [
    ["0.133.0", "0.177.4"],
    ["0.143.0", "0.156.0"],
  ]) {
    const [older, newer] = [from, to].map((release) => read(`records/codex/releases/${release}.json`).checks);
    const onBoth = read("records/codex/checks.json").checks.filter(
      ({ id, kind }) => kind !== "obligation" && older[id] && newer[id],
    );
    const { stdout, stderr } = run(`diff codex ${from} ${to} --only ${onBoth.map(({ id }) => id).join(" --only ")}`);
    await open(`from=${from}&to=${to}`);
    const summary = (await text("#summary")).replace(/(?<=\d),(?=\d)/g, "");
    assert.equal(stdout.split("\n")[0], `codex ${from} → ${to}: ${summary} (--all)`, stdout + stderr);
  }
  await open("q=rotation.new");
  assert.match(await text("#findings"), /changed\s+What does \/new do.* rotates → asks, in 0\.156\.0/);
});

test("steps add up: what was undone is left out, and what came whole is one finding", async () => {
  await open("from=9.1.0&to=9.130.0", "long");
  assert.deepEqual(await texts("#findings li > span"), [
    "server method thread/rollback, in 9.100.0",
    "Start field cwd (field → required field), in 9.120.0",
  ]);
  assert.equal(await text("#summary"), "2 changes that can break you, 1 other");
  await page.getByRole("link", { name: "Show the 1 other too" }).click();
  await page.locator("#findings li", { hasText: "server method thread/fork, in 9.20.0" }).waitFor();
  await open("from=9.130.0&to=9.45.0&q=brief", "long");
  assert.deepEqual(await texts("#findings li > span"), ["server method thread/brief, in 9.50.0"]);
});

test("a check with values on the pins alone claims nothing between them", async () => {
  await open("from=9.0.0", "long");
  assert.match(await text("#findings"), /old → new, between 9\.75\.0 and 9\.149\.0/);
  assert.match(await row("ours.pins").locator(".sampled").getAttribute("title"), /measured on 2 of these 76/);
  await open("from=9.80.0&to=9.90.0&check=ours.pins&release=9.10.0", "long");
  assert.match(await text("#next"), /1 check\. These may have changed here: ours\.pins/);
  assert.equal((await texts("#facts dd"))[0], "not measured");
});

test("a filter, a comparison and a finding survive a reload and Back", async () => {
  await open("", "long");
  await page.locator("#from").selectOption("9.90.0");
  await page.locator("#q").pressSequentially("rollback");
  await page.locator("#findings").getByRole("link", { name: "thread/rollback" }).click();
  await page.reload();
  assert.match(await text("#changes"), /removed\s+server method thread\/rollback, in 9\.100\.0/);
  await page.goBack();
  await page.locator("#evidence").waitFor({ state: "hidden" });
  assert.deepEqual([await page.inputValue("#q"), await shownChecks()], ["rollback", ["ours.protocol"]]);
  await page.goBack();
  await row("ours.late").waitFor();
  assert.deepEqual([await page.inputValue("#q"), await page.inputValue("#from")], ["", "9.90.0"]);
});

test("the filter finds questions, values and items, in folded rows too", async () => {
  await open("");
  assert.equal(await row("rollout.name-time").count(), 0);
  await page.locator("#q").fill("WHICH clock");
  assert.deepEqual(await shownChecks(), ["rollout.name-time"]);
  for (const word of ["--sandbox", "mcp-server"]) {
    await page.locator("#q").fill(word);
    assert.ok((await texts(".hits code")).includes(word), word);
  }
  await open("q=thread/rollback", "long");
  assert.equal(await text(".hits"), "server method thread/rollback (9.0.0 to 9.99.0)");
});

test("evidence quotes the release that it names", async () => {
  await open("check=trust.prompt&release=0.133.0");
  assert.match(await text("#facts"), /Do you trust the contents of this directory\?/);
  await page.locator("#release").selectOption("0.177.4");
  assert.match(await text("#facts"), /Trust this folder\?/);
  assert.doesNotMatch(await text("#facts"), /Do you trust/);
});

test("a control is labelled, and never opens first", async () => {
  for (const check of ["context.global", "trust.override-inline"]) {
    await open(`check=${check}`);
    assert.equal(await page.locator("#control").isVisible(), false);
    assert.doesNotMatch(await page.locator("#screen").textContent(), /Trust this folder/);
    const titles = await texts("#recording option");
    assert.match(titles.at(-1), /^control: /);
    await page.locator("#recording").selectOption({ index: titles.length - 1 });
    assert.match(await text("#control"), /not the result/);
  }
  assert.match(await text("#screen"), /Trust this folder/);
});

test("a terminal replays with its keys by name, and a pipe reads as an exchange", async () => {
  await open("");
  await row("rotation.new").getByRole("link", { name: /^asks/ }).click();
  await page.locator("#keys kbd", { hasText: "Enter" }).first().waitFor();
  assert.doesNotMatch(await text("#keys"), /␛|␍|\[20/);
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator("#screen", { hasText: "The old answer" }).waitFor();

  await open("check=login.status");
  assert.match(await text("#exchange"), /ran\s+codex login status\s[\s\S]*stderr\s+Not logged in\s+exit 1/);
  await open("check=app-server.bad-params");
  assert.match(await text("#exchange"), /sent\s+\{"id":2,"method":"thread\/start"[\s\S]*stdout\s+\{"error":/);
});

test("150 releases fit, with the newest value in full, and the dialog is on screen", async () => {
  for (const size of [DESKTOP, PHONE]) {
    await page.setViewportSize(size);
    await open("", "long");
    const newest = row("ours.late").locator(".newest");
    assert.equal(await newest.textContent(), "rejected at the start");
    assert.ok(await newest.evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight));
    for (const [hash, name] of [
      ["check=ours.protocol", "long"],
      ["check=rotation.new", "real"],
    ]) {
      await open(hash, name);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= size.width);
      const { x, y, width, height } = await page.locator("#evidence").boundingBox();
      assert.ok(x >= 0 && y >= 0 && x + width <= size.width && y + height <= size.height);
    }
  }
});

test("focus stays clear of the sticky headers, and comes back from the dialog", async () => {
  await open("q=e");
  await page.locator(".question").nth(40).focus();
  for (let press = 0; press < 25; press++) {
    await page.keyboard.press("Shift+Tab");
    const [focused, scale] = await Promise.all([":focus", "#scale"].map((it) => page.locator(it).boundingBox()));
    assert.ok(focused.y >= scale.y + scale.height);
  }
  await page.locator(".question").nth(3).press("Enter");
  await page.locator("#evidence").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await text(":focus"), await page.locator(".question").nth(3).innerText());
  assert.doesNotMatch(page.url(), /check=/);
});

test("a damaged inventory is an error", () => {
  appendFileSync(join(folder, writeLongRecord()), "+server\tmethod\tthread/extra\n");
  const { status, stdout, stderr } = run("report codex --records long");
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /ours\.protocol.*has been edited/);
});

test("text from a record, a screen or the address stays text, and the page asks for nothing", async () => {
  await open(`check=ours.text&q=${encodeURIComponent(HOSTILE)}`, "long");
  assert.deepEqual((await texts("#facts dd")).slice(0, 2), [HOSTILE, HOSTILE]);
  assert.equal(await page.locator("img").count(), 0);
  await open("check=rotation.new");
  assert.equal(await page.locator("#screen").textContent(), HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(trouble, []);
});
