// The stand-in's Responses wire, with OpenAI's SDK as its client. Run it under `pinspike exec codex`.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import OpenAI from "openai";
import { assertStreamed, control, script, url } from "./script.mjs";

const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "made-up", maxRetries: 0 });
const model = "any-model";
/** @param {string} input */
const ask = async (input) => (await responses.create({ model, input })).output_text;

describe("the Responses wire", { concurrency: true, timeout: 60_000 }, () => {
  test("a stream has thinking, text and tool input in deltas, and its events are numbered", async () => {
    const turn = await script(`{ think = "Look it up." }, { say = "One moment, 🦀." },
      { call = { name = "weather", input = { city = "Oslo" } } }`);
    const stream = responses.stream({ model, input: turn.prompt });
    /** @type {OpenAI.Responses.ResponseStreamEvent[]} */
    const events = [];
    for await (const event of stream) events.push(event);
    /** @param {string} name */
    const deltas = (name) =>
      events.flatMap((event) => (event.type === `response.${name}.delta` && "delta" in event ? [event.delta] : []));
    assertStreamed(deltas("reasoning_summary_text"), "Look it up.");
    assertStreamed(deltas("output_text"), "One moment, 🦀.");
    assertStreamed(deltas("function_call_arguments"), '{"city":"Oslo"}');
    assert.deepEqual(
      events.map((event) => event.sequence_number),
      [...events.keys()],
    );
    const { status, output } = await stream.finalResponse();
    assert.deepEqual(
      [status, ...output.map((item) => item.type)],
      ["completed", "reasoning", "message", "function_call"],
    );
  });

  test("a tool that takes free text gets it in deltas", async () => {
    const turn = await script(`{ call = { name = "run", input = "print(1 + 1)" } }`);
    /** @type {string[]} */
    const deltas = [];
    const stream = responses.stream({ model, input: turn.prompt });
    await stream.on("response.custom_tool_call_input.delta", (event) => deltas.push(event.delta)).done();
    assertStreamed(deltas, "print(1 + 1)");
  });

  test("a plain call has a request id and usage, and the turn goes on after a tool's output", async () => {
    const turn = await script(`{ call = { name = "weather", input = { city = "Oslo" } } }, { say = "It rains." }`);
    const first = await responses.create({ model, input: turn.prompt });
    const [call] = first.output;
    assert.ok(call?.type === "function_call" && first.usage);
    assert.deepEqual([call.name, JSON.parse(call.arguments), first.model], ["weather", { city: "Oslo" }, model]);
    assert.match(first._request_id ?? "", /^req_/);
    const { cached_tokens, cache_write_tokens } = first.usage.input_tokens_details;
    assert.ok(cached_tokens > 0 && cache_write_tokens > 0);
    assert.ok(cached_tokens + cache_write_tokens < first.usage.input_tokens);

    const second = await responses.create({
      model,
      input: [
        { role: "user", content: turn.prompt },
        call,
        { type: "function_call_output", call_id: call.call_id, output: "rain" },
      ],
    });
    assert.equal(second.output_text, "It rains.");
  });

  test("structured output with a title is not taken for Codex's own request", async () => {
    const turn = await script(`{ output = { title = "Mine" } }`);
    const schema = { type: "object", properties: { title: { type: "string" } } };
    const text = { format: { type: /** @type {const} */ ("json_schema"), name: "answer", schema } };
    assert.equal((await responses.create({ model, input: turn.prompt, text })).output_text, '{"title":"Mine"}');
  });

  for (const [kind, errorClass, status, code] of /** @type {const} */ ([
    ["rate-limit", OpenAI.RateLimitError, 429, "rate_limit_exceeded"],
    ["usage-limit", OpenAI.RateLimitError, 429, "usage_limit_reached"],
    ["overloaded", OpenAI.InternalServerError, 503, "server_is_overloaded"],
    ["server-error", OpenAI.InternalServerError, 500, "server_error"],
    ["unauthorized", OpenAI.AuthenticationError, 401, "token_expired"],
    ["context-overflow", OpenAI.BadRequestError, 400, "context_length_exceeded"],
  ])) {
    test(`${kind} is the SDK's ${errorClass.name} on every attempt`, async () => {
      const turn = await script(`{ fail = "${kind}" }`);
      /** @param {number | undefined} expected */
      const withStatus = (expected) => (/** @type {unknown} */ error) => {
        assert.ok(error instanceof (expected ? errorClass : OpenAI.APIError));
        assert.deepEqual([error.status, error.code ?? error.type], [expected, code]);
        assert.match(error.requestID ?? "", /^req_/);
        return true;
      };
      await assert.rejects(ask(turn.prompt), withStatus(status));
      // The service finds an overflow only once the stream is open.
      const streamed = responses.stream({ model, input: turn.prompt }).finalResponse();
      await assert.rejects(streamed, withStatus(kind === "context-overflow" ? undefined : status));
    });
  }

  test("the SDK's retries get past a counted fault, and each is on record", async () => {
    const turn = await script(`{ fail = "server-error", times = 2 }, { say = "At last." }`);
    assert.equal((await responses.create({ model, input: turn.prompt }, { maxRetries: 2 })).output_text, "At last.");
    assert.equal((await turn.progress()).requests.length, 3);
  });

  test("a pace is a pause before each delta", async () => {
    const turn = await script(`{ say = "${"8 chars ".repeat(5)}" }`, "pace = 100");
    const started = performance.now();
    await responses.stream({ model, input: turn.prompt }).done();
    assert.ok(performance.now() - started >= 5 * 100);
  });
});

describe("scripts side by side", { timeout: 60_000 }, () => {
  test("each releases only its own holds, and outlives the room's script", async () => {
    const [one, two] = [await script(`"hold", { say = "One." }`), await script(`"hold", { say = "Two." }`)];
    const [first, second] = [ask(one.prompt), ask(two.prompt)];
    await Promise.all([one.untilHeld(true), two.untilHeld(true)]);
    await control("POST", "script", "");
    await control("POST", "release");
    await one.release();
    assert.equal(await first, "One.");
    assert.equal((await two.progress()).held, true);
    await two.release();
    assert.deepEqual([await second, await ask(one.prompt)], ["Two.", "One."]);
  });

  test("a client that hangs up is held no longer", async () => {
    for (const stream of [true, false]) {
      const turn = await script(`"hold"`);
      const leaving = new AbortController();
      const body = JSON.stringify({ model, input: turn.prompt, stream });
      const answer = fetch(`${url}/v1/responses`, { method: "POST", body, signal: leaving.signal });
      const left = assert.rejects(
        answer.then((response) => response.text()),
        { name: "AbortError" },
      );
      await turn.untilHeld(true);
      leaving.abort();
      await Promise.all([left, turn.untilHeld(false)]);
    }
  });

  test("a prompt that matches nothing is reported, once", async () => {
    const turn = await script(`{ say = "Gone." }`);
    await turn.remove();
    assert.deepEqual([await ask(turn.prompt), await ask(turn.prompt)], Array(2).fill("This is the pinspike stand-in."));
    assert.deepEqual(await control("GET", "unmatched"), [turn.prompt]);
  });
});
