// pinspike exec codex -- npm run test:codex
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { Codex, type CodexOptions } from "@openai/codex-sdk";
import { release, when, workspace } from "./room.js";

function run(prompt: string, options?: CodexOptions) {
  return new Codex(options).startThread({ workingDirectory: workspace, sandboxMode: "danger-full-access" }).run(prompt);
}

test("a turn runs a command and answers", async () => {
  await when("Write a greeting", `[{ shell = "echo hello > greeting.txt" }, { say = "Written." }]`);
  const turn = await run("Write a greeting");
  assert.equal(turn.finalResponse, "Written.");
  assert.equal(await readFile(`${workspace}/greeting.txt`, "utf8"), "hello\n");
});

test("a usage limit rejects the turn", async () => {
  await when("One too many", `[{ fail = "usage-limit" }]`);
  await assert.rejects(run("One too many"), /usage limit/);
});

test("an environment of the test's own is enough", async () => {
  await when("Who is there?", `[{ say = "Only me." }]`);
  assert.equal((await run("Who is there?", { env: {} })).finalResponse, "Only me.");
});

test("baseUrl sends the release to the test's own gateway", async (context) => {
  const agents: string[] = [];
  const gateway = createServer((request, response) => {
    agents.push(request.headers["user-agent"] ?? "");
    // 426 turns the WebSocket down, and the request comes again as a POST.
    response.writeHead(request.headers.upgrade ? 426 : 400).end("closed by the gateway");
  }).listen(0, "127.0.0.1");
  context.after(() => gateway.close());
  await once(gateway, "listening");

  const baseUrl = `http://127.0.0.1:${(gateway.address() as AddressInfo).port}/v1`;
  await assert.rejects(run("Hello", { baseUrl, apiKey: "made-up" }), /closed by the gateway/);
  assert.ok(agents.at(-1)?.includes(`/${release} `), agents.join());
});
