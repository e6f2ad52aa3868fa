import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { modelCheck } from "../../../src/provider/check.js";
import { Model } from "../../../src/provider/model.js";
import { gemini, KEY, play } from "../../support/gemini.js";

const schema = z.object({ answer: z.number() });

async function clientFor(script, { env = {}, context = {}, input = {} } = {}) {
  const server = await gemini(...script);
  for (const [name, value] of Object.entries({ ...server.env, ...env })) vi.stubEnv(name, value);
  return { server, client: Model.required(input, context, "This") };
}

afterEach(() => vi.unstubAllEnvs());

test("a request names the default model, asks for JSON and opts out of storage", async () => {
  const { server, client } = await clientFor([{ answer: 42 }]);
  const strict = schema.extend({
    kind: z.literal("a").optional(),
    pattern: z.string().min(1).optional(),
  });
  expect(await client.ask("Six sevens?", strict)).toEqual({ answer: 42 });
  const [{ url, headers, body }] = server.requests;
  expect(url).toBe("/v1beta/models/gemini-flash-latest:generateContent");
  expect(headers["x-goog-api-key"]).toBe(KEY);
  expect(body.store).toBe(false);
  expect(body.generationConfig).toEqual({
    responseMimeType: "application/json",
    responseJsonSchema: {
      type: "object",
      properties: {
        answer: { type: "number" },
        kind: { type: "string", enum: ["a"] },
        pattern: { type: "string" },
      },
      required: ["answer"],
    },
  });
  expect(client.usage).toMatchObject({ requests: 1, inputTokens: 100, outputTokens: 25 });
});

test("the given key and model win over the SDK's own variables", async () => {
  const env = {
    GEMINI_MODEL: "gemini-3.8-flash",
    GOOGLE_API_KEY: "other",
    GOOGLE_GENAI_USE_VERTEXAI: "false",
  };
  const { server, client } = await clientFor([{ answer: 1 }], { env, input: { apiKey: "given" } });
  await client.ask("?", schema);
  expect(server.requests[0].url).toContain("/gemini-3.8-flash:");
  expect(server.requests[0].headers["x-goog-api-key"]).toBe("given");
});

test("with no key there is no client, and the error says how to get one", () => {
  vi.stubEnv("GEMINI_API_KEY", " ");
  vi.stubEnv("GOOGLE_API_KEY", "meant for something else");
  expect(Model.optional({}, {})).toBeUndefined();
  expect(() => Model.required({}, {}, "Writing")).toThrow(/Writing needs.*\n.*aistudio/);
});

test("a key or a model name that could alter the request is refused", () => {
  expect(() => Model.optional({ apiKey: "a\nb: c" }, {})).toThrow("no key has");
  vi.stubEnv("GEMINI_MODEL", "../files?x=");
  expect(() => Model.optional({ apiKey: KEY }, {})).toThrow("not the name of a model");
});

test("thoughts are not part of the answer", async () => {
  const parts = [{ text: '{"answer": 1}', thought: true }, { text: '{"answer"' }, { text: ": 2}" }];
  const { client } = await clientFor([play.parts(parts)]);
  expect(await client.ask("?", schema)).toEqual({ answer: 2 });
});

test("a rate limit and an overload are retried after the delay that the service names", async () => {
  const notices = [];
  const context = { onNotice: (message) => notices.push(message) };
  const script = [play.rateLimited("1.1s"), play.overloaded(), { answer: 1 }];
  const { client } = await clientFor(script, { context });
  expect(await client.ask("?", schema)).toEqual({ answer: 1 });
  expect(notices).toEqual([
    expect.stringMatching(/limiting.*in 2 s/),
    expect.stringMatching(/unavailable/),
  ]);
  expect(client.usage.requests).toBe(3);
});

test("a long reply is continued, and each request is counted", async () => {
  const { server, client } = await clientFor([play.continued('{"answer"'), ": 7}"]);
  expect(await client.ask("?", schema)).toEqual({ answer: 7 });
  expect(server.requests.map(({ body }) => body.continuationToken)).toEqual([
    undefined,
    "bW9yZQ==",
  ]);
  expect(client.usage).toMatchObject({ requests: 2, inputTokens: 200, outputTokens: 50 });
});

test("a check asks about the model, and generates nothing", async () => {
  const { server } = await clientFor([{}, play.badKey()]);
  expect(await modelCheck({}, {})).toEqual({
    status: "ok",
    detail: "gemini-flash-latest at Gemini",
  });
  expect(server.requests[0].url).toBe("/v1beta/models/gemini-flash-latest");
  expect(await modelCheck({}, {})).toMatchObject({
    status: "warning",
    fix: expect.stringContaining("GEMINI_API_KEY"),
  });
});

test("an unreadable reply is asked for again, with what was wrong", async () => {
  const { server, client } = await clientFor([{ answer: "many" }, { answer: 3 }]);
  expect(await client.ask("How many?", schema)).toEqual({ answer: 3 });
  expect(server.requests[1].prompt).toMatch(/How many\?.*answer: Invalid input/s);
});

test.each([
  ["dailyQuota", [play.dailyQuota()], "daily quota"],
  ["rateLimit", Array(4).fill(play.rateLimited()), "limiting"],
  ["rateLimit", [play.rateLimited("900s")], "Wait 900 s"],
  ["unavailable", Array(8).fill(play.overloaded()), "overloaded"],
  ["billing", [play.noCredit()], "Add credit"],
  ["billing", [play.noCredit(429)], "Add credit"],
  ["noQuota", [play.noQuota()], "its limit is 0"],
  ["cutOff", Array(4).fill(play.continued("[")), "cut off"],
  ["key", [play.badKey()], "refused the API key"],
  ["model", [play.unknownModel()], 'no model "gemini-flash-latest"'],
  ["blocked", [play.blockedPrompt()], "blocked the prompt (PROHIBITED_CONTENT)"],
  ["blocked", [play.blockedReply()], "blocked the reply (RECITATION)"],
  ["cutOff", [play.cutOff('{"answer": 4')], "cut off"],
  ["empty", [play.empty()], "was empty"],
  ["unreadable", ["I cannot.", "Still no."], "not JSON"],
])(
  "a failure of kind %s has its own message, and no needless retry",
  async (kind, script, words) => {
    const { server, client } = await clientFor(script);
    const error = await client.ask("?", schema).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind, exitCode: 4, message: expect.stringContaining(words) });
    expect(server.requests).toHaveLength(script.length);
    expect(inspect([error, client], { depth: null })).not.toContain(KEY);
  },
);

test("a service that hangs is given up on", async () => {
  const env = { MUTSIEVE_GEMINI_TIMEOUT_SECONDS: "0.2" };
  const { client } = await clientFor([play.hang()], { env });
  await expect(client.ask("?", schema)).rejects.toMatchObject({ kind: "timeout" });
});

test.each([
  ["a request", play.hang()],
  ["a wait", play.rateLimited("100s")],
])("an interruption ends %s", async (_, reply) => {
  const controller = new AbortController();
  const interruptSoon = () => {
    setTimeout(() => controller.abort(), 100);
    return reply;
  };
  const { client } = await clientFor([interruptSoon], { context: { signal: controller.signal } });
  await expect(client.ask("?", schema)).rejects.toMatchObject({ exitCode: 130 });
});

test("a key that lies in the user's code is not sent as part of a prompt", async () => {
  const { server, client } = await clientFor([{ answer: 1 }]);
  await client.ask(`KEY = "${KEY}"`, schema);
  expect(server.requests[0].prompt).toBe('KEY = "[API key]"');
});
