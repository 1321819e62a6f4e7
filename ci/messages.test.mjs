// The stand-in's Messages wire, with Anthropic's SDK as its client. Run it under `pinspike exec claude-code`.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { assertStreamed, script, url } from "./script.mjs";

const { messages } = new Anthropic({ baseURL: url, apiKey: "made-up", maxRetries: 0 });
/**
 * @param {string} content
 * @param {Anthropic.MessageParam[]} later
 * @returns {Anthropic.MessageCreateParamsNonStreaming}
 */
const asking = (content, ...later) => ({
  model: "any-model",
  max_tokens: 100,
  messages: [{ role: "user", content }, ...later],
});

describe("the Messages wire", { concurrency: true, timeout: 60_000 }, () => {
  test("a stream has thinking, text and tool input in deltas", async () => {
    const turn = await script(`{ think = "Look it up." }, { say = "One moment, 🦀." },
      { call = { name = "weather", input = { city = "Oslo" } } }`);
    /** @type {Record<"thinking" | "text" | "input", string[]>} */
    const deltas = { thinking: [], text: [], input: [] };
    const stream = messages
      .stream(asking(turn.prompt))
      .on("thinking", (delta) => deltas.thinking.push(delta))
      .on("text", (delta) => deltas.text.push(delta))
      .on("inputJson", (delta) => deltas.input.push(delta));
    const { content, stop_reason, usage } = await stream.finalMessage();
    assertStreamed(deltas.thinking, "Look it up.");
    assertStreamed(deltas.text, "One moment, 🦀.");
    assertStreamed(deltas.input, '{"city":"Oslo"}');
    const [thinking, , call] = content;
    assert.ok(thinking?.type === "thinking" && thinking.signature && call?.type === "tool_use");
    assert.deepEqual([call.input, stop_reason], [{ city: "Oslo" }, "tool_use"]);
    assert.match(stream.request_id ?? "", /^req_/);
    assert.ok(usage.output_tokens > 1 && usage.cache_creation);
  });

  test("a plain call without tools follows the script, and goes on after a tool's output", async () => {
    const turn = await script(`{ call = { name = "weather", input = { city = "Oslo" } } }, { say = "It rains." }`);
    const first = await messages.create(asking(turn.prompt));
    const [call] = first.content;
    assert.ok(call?.type === "tool_use");
    assert.match(first._request_id ?? "", /^req_/);
    const second = await messages.create(
      asking(
        turn.prompt,
        { role: "assistant", content: first.content },
        { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "rain" }] },
      ),
    );
    assert.deepEqual([second.content, second.stop_reason], [[{ type: "text", text: "It rains." }], "end_turn"]);
  });

  test("cache writes have the lifetime that the request asks for", async () => {
    const turn = await script(`{ say = "Cached." }`);
    for (const ttl of /** @type {const} */ (["5m", "1h"])) {
      const { usage } = await messages.create({ ...asking(turn.prompt), cache_control: { type: "ephemeral", ttl } });
      assert.ok(usage.cache_creation_input_tokens);
      assert.deepEqual(usage.cache_creation, {
        ephemeral_5m_input_tokens: 0,
        ephemeral_1h_input_tokens: 0,
        [`ephemeral_${ttl}_input_tokens`]: usage.cache_creation_input_tokens,
      });
    }
  });

  test("structured output with a title is not taken for Claude Code's own request", async () => {
    const turn = await script(`{ output = { title = "Mine" } }`);
    const schema = { type: "object", properties: { title: { type: "string" } } };
    const { content } = await messages.create({
      ...asking(turn.prompt),
      output_config: { format: { type: "json_schema", schema } },
    });
    assert.deepEqual(content, [{ type: "text", text: '{"title":"Mine"}' }]);
  });

  for (const [kind, errorClass, status, type] of /** @type {const} */ ([
    ["rate-limit", Anthropic.RateLimitError, 429, "rate_limit_error"],
    ["usage-limit", Anthropic.RateLimitError, 429, "rate_limit_error"],
    ["overloaded", Anthropic.InternalServerError, 529, "overloaded_error"],
    ["server-error", Anthropic.InternalServerError, 500, "api_error"],
    ["unauthorized", Anthropic.AuthenticationError, 401, "authentication_error"],
    ["context-overflow", Anthropic.BadRequestError, 400, "invalid_request_error"],
  ])) {
    test(`${kind} is the SDK's ${errorClass.name} on every attempt`, async () => {
      const turn = await script(`{ fail = "${kind}" }`);
      const isExpected = (/** @type {unknown} */ error) => {
        assert.ok(error instanceof errorClass);
        assert.deepEqual(
          [error.status, error.type, error.headers.has("retry-after")],
          [status, type, kind === "rate-limit"],
        );
        assert.match(error.requestID ?? "", /^req_/);
        return true;
      };
      await assert.rejects(messages.create(asking(turn.prompt)), isExpected);
      await assert.rejects(messages.stream(asking(turn.prompt)).finalMessage(), isExpected);
    });
  }

  test("a fault after some text ends the stream with an error event", async () => {
    const turn = await script(`{ say = "So far." }, { fail = "overloaded" }`);
    /** @type {string[]} */
    const deltas = [];
    const stream = messages.stream(asking(turn.prompt)).on("text", (delta) => deltas.push(delta));
    await assert.rejects(stream.finalMessage(), { status: undefined, type: "overloaded_error" });
    assertStreamed(deltas, "So far.");
  });
});
