// pinspike exec claude-code -- npm run test:claude-code
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { type Options, query } from "@anthropic-ai/claude-agent-sdk";
import { release, when, workspace } from "./room.js";

async function run(prompt: string, more?: Options) {
  const options: Options = { cwd: workspace, settingSources: [], permissionMode: "default", ...more };
  for await (const message of query({ prompt, options })) {
    if (message.type === "system" && message.subtype === "init") assert.equal(message.claude_code_version, release);
    if (message.type === "result" && message.subtype === "success") return message;
  }
  return assert.fail("the turn had no result");
}

test("a turn runs a command and answers", async () => {
  await when("Write a greeting", `[{ shell = "echo hello > greeting.txt" }, { say = "Written." }]`);
  const turn = await run("Write a greeting", { allowedTools: ["Bash"] });
  assert.equal(turn.result, "Written.");
  assert.equal(await readFile(`${workspace}/greeting.txt`, "utf8"), "hello\n");
});

test("an overflow has the subtype `success`, and only `is_error` tells", async () => {
  await when("Far too long", `[{ fail = "context-overflow" }]`);
  const turn = await run("Far too long");
  assert.equal(turn.is_error, true);
  assert.match(turn.result, /Prompt is too long/);
});

test("an environment of the test's own is enough", async () => {
  await when("Who is there?", `[{ say = "Only me." }]`);
  assert.equal((await run("Who is there?", { env: {} })).result, "Only me.");
});
