import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { modelCheck } from "../../../src/provider/check.js";
import { Model } from "../../../src/provider/model.js";
import { oneOf } from "../../../src/provider/reply-schema.js";
import { modelServer, SERVER_KEY, serve } from "../../support/model-server.js";

const schema = z.object({ answer: z.number(), note: z.string().default("") });
const AT_ONCE = { "retry-after": "0" };

async function modelFor(script, { env = {}, input = {}, context = {} } = {}) {
  const server = await modelServer(...script);
  for (const [name, value] of Object.entries({ ...server.env, ...env })) vi.stubEnv(name, value);
  return { server, model: Model.required(input, context, "This") };
}

afterEach(() => vi.unstubAllEnvs());

test("a request has the key, a strict schema, and a limit", async () => {
  const { server, model } = await modelFor([{ answer: 42 }], { input: { modelContext: 4096 } });
  expect(await model.ask("Six sevens?", schema)).toEqual({ answer: 42, note: "" });
  const [{ headers, body }] = server.requests;
  const strict = {
    type: "object",
    properties: { answer: { type: "number" }, note: { type: "string" } },
    required: ["answer", "note"],
    additionalProperties: false,
  };
  expect(headers.authorization).toBe(`Bearer ${SERVER_KEY}`);
  expect(body).toMatchObject({
    model: "tiny",
    max_tokens: 1024,
    response_format: { type: "json_schema", json_schema: { strict: true, schema: strict } },
  });
  expect(model.usage).toMatchObject({ requests: 1, inputTokens: 100, outputTokens: 25 });
});

test("nothing that is meant for another service reaches the server", async () => {
  const env = {
    MUTSIEVE_MODEL_KEY: "",
    GEMINI_API_KEY: "private-gemini-key",
    OPENAI_API_KEY: "private-1",
    OPENAI_ADMIN_KEY: "private-2",
    OPENAI_ORG_ID: "private-3",
    OPENAI_PROJECT_ID: "private-4",
    OPENAI_CUSTOM_HEADERS: "X-Token: private-5",
  };
  const { server, model } = await modelFor([{ answer: 1 }], { env });
  await model.ask('KEY = "private-gemini-key"', schema);
  expect(JSON.stringify(server.requests)).not.toContain("private");
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test("one server's key is not sent to another that a flag names", async () => {
  const other = await modelServer({ answer: 1 });
  const { model } = await modelFor([], { input: { modelUrl: other.url } });
  await model.ask("?", schema);
  expect(other.requests[0].headers.authorization).toBeUndefined();
});

test("a redirect is not followed", async () => {
  const other = await modelServer({ answer: 1 });
  const { model } = await modelFor([serve.redirect(`${other.url}/chat/completions`)]);
  await expect(model.ask("?", schema)).rejects.toThrow("redirect");
  expect(other.requests).toEqual([]);
});

test.each(["", "/", "/v1/", "/v1/chat/completions"])("the address may end in %j", async (end) => {
  const server = await modelServer({ answer: 1 });
  const model = Model.required({ modelUrl: server.url.replace("/v1", end) }, {}, "This");
  await model.ask("?", schema);
  expect(server.requests[0].body.model, "the only model needs no name").toBe("tiny");
});

test.each([
  [{ modelUrl: "localhost:8080" }, "must start with http://"],
  [{ modelUrl: "http://me:secret@localhost/v1" }, "no password"],
  [{ modelUrl: "http://localhost", modelContext: 100 }, "2048 or more"],
  [{ modelUrl: "http://localhost", modelKey: "a\nb" }, "no key has"],
  [{ model: "llama3", apiKey: "for-gemini" }, '"llama3" is given, but no server'],
  [{ modelKey: "k", apiKey: "for-gemini" }, "key is given, but no server"],
  [{ model: true }, "--model needs a model"],
])("the settings %j are refused", (input, words) => {
  expect(() => Model.optional(input, {})).toThrow(words);
});

test("a model that is set can be turned off", () => {
  expect(Model.optional({ model: false, apiKey: "for-gemini" }, {})).toBeUndefined();
});

test.each([
  [
    "key",
    [serve.error(401, { message: `Incorrect API key: ${SERVER_KEY}` })],
    "MUTSIEVE_MODEL_KEY",
  ],
  ["model", [serve.error(404, { message: "model 'tiny' not found" })], 'no model "tiny"'],
  ["model", [serve.error(400, { message: "?", code: "model_not_found" })], 'no model "tiny"'],
  ["billing", [serve.error(429, { message: "?", code: "insufficient_quota" })], "Add credit"],
  ["rateLimit", Array(4).fill(serve.error(429, { message: "Slow down" }, AT_ONCE)), "Slow down"],
  [
    "unavailable",
    Array(8).fill(serve.error(503, { message: "Loading model" }, AT_ONCE)),
    "Loading",
  ],
  ["unavailable", [serve.error(503, { message: "Later" }, { "retry-after": "900" })], "Later"],
  ["tooLong", [serve.error(400, { message: "?", type: "exceed_context_size_error" })], "CONTEXT"],
  ["refused", [serve.error(400, { message: "No response_format" })], "JSON schema"],
  ["refused", [serve.errorInStream({ message: "Out of memory" })], "Out of memory"],
  ["cutOff", [serve.finished('{"answer": 4', "length")], "cut off at its length limit, 2048"],
  ["blocked", [serve.finished("", "content_filter")], "blocked the reply"],
  ["unreachable", [serve.finished('{"answer": 4', undefined)], "ended early"],
  ["empty", [""], "was empty"],
])("a failure of kind %s has its own message", async (kind, script, words) => {
  const { server, model } = await modelFor(script);
  const error = await model.ask("?", schema).catch((thrown) => thrown);
  expect(error).toMatchObject({ kind, exitCode: 4, message: expect.stringContaining(words) });
  expect(server.requests).toHaveLength(script.length);
  expect(inspect([error, model], { depth: null })).not.toContain(SERVER_KEY);
});

test("a server that is down, or at another path, is named at once", async () => {
  const { server, model } = await modelFor([]);
  const lost = Model.required({ modelUrl: server.url.replace("v1", "api") }, {}, "This");
  await expect(lost.ask("?", schema)).rejects.toThrow(/no OpenAI-compatible API.*ends in \/v1/s);
  const down = await modelServer();
  down.close();
  const asked = Model.required({ modelUrl: down.url }, {}, "This").ask("?", schema);
  await expect(asked).rejects.toThrow(`${down.url} (ECONNREFUSED).\nStart it`);
  expect(model.usage.requests).toBe(0);
});

test("a request that cannot fit the context is not sent", async () => {
  const { server, model } = await modelFor([]);
  await expect(model.ask("x".repeat(30_000), schema)).rejects.toMatchObject({ kind: "tooLong" });
  expect(server.requests).toEqual([]);
});

test("the time limit is on silence, not on the whole reply", async () => {
  const env = { MUTSIEVE_MODEL_TIMEOUT_SECONDS: "1.5" };
  const { model } = await modelFor([serve.slowly(150, '{"answer": 12}'), serve.slowly(0)], { env });
  expect(await model.ask("?", schema)).toMatchObject({ answer: 12 });
  await expect(model.ask("?", schema)).rejects.toMatchObject({ kind: "timeout" });
});

test("a time limit above 300 s lifts the one that Node's fetch has", async () => {
  const env = { MUTSIEVE_MODEL_TIMEOUT_SECONDS: "900" };
  const { server, model } = await modelFor([{ answer: 1 }], { env });
  await (await fetch(`${server.url}/models`)).text();
  const dispatch = vi.spyOn(globalThis[Symbol.for("undici.globalDispatcher.1")], "dispatch");
  expect(await model.ask("?", schema)).toMatchObject({ answer: 1 });
  expect(dispatch.mock.calls).toMatchObject([[{ headersTimeout: 0, bodyTimeout: 0 }, {}]]);
  dispatch.mockRestore();
});

test("a reply is ended at the limit, even if the server goes on", async () => {
  const { model } = await modelFor([serve.unending(600)], { input: { modelContext: 2048 } });
  await expect(model.ask("?", schema)).rejects.toMatchObject({ kind: "cutOff" });
  expect(model.usage.outputTokens).toBe(513);
});

const limitsOf = ({ requests }) => requests.map(({ body }) => body.max_tokens);

test("a model that refuses max_tokens gets the newer limit alone, with room to think", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const { server, model } = await modelFor([
    serve.error(400, { message }),
    { answer: 1 },
    { answer: 2 },
  ]);
  await model.ask("?", schema);
  await model.ask("?", schema);
  expect(server.requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [2048, undefined],
    [undefined, 27_048],
    [undefined, 27_048],
  ]);
});

test.each([
  ["in sight", serve.finished('{"answer', "length", "Hm.")],
  ["out of sight", serve.finished("", "length")],
])("a model whose thinking %s used up the limit gets 25,000 tokens more", async (_, cutOff) => {
  const { server, model } = await modelFor([cutOff, { answer: 1 }, cutOff]);
  expect(await model.ask("?", schema)).toMatchObject({ answer: 1 });
  await expect(model.ask("?", schema)).rejects.toThrow("27048 tokens at most");
  expect(limitsOf(server)).toEqual([2048, 27_048, 27_048]);
});

test("a server with no room for so much thinking gets the rest of its context", async () => {
  const tooLong = serve.error(400, { message: "This model's maximum context length is 8192" });
  const { server, model } = await modelFor([serve.finished("", "length"), tooLong, { answer: 1 }]);
  expect(await model.ask("x".repeat(3000), schema)).toMatchObject({ answer: 1 });
  expect(limitsOf(server)[2]).toSatisfy((limit) => limit > 6900 && limit <= 7192);
});

test.each(["reasoning", "reasoning_content"])("a loop in the %s is ended", async (field) => {
  const loop = serve.unending(2100, field);
  const { server, model } = await modelFor([loop, loop], { input: { modelContext: 2048 } });
  await expect(model.ask("?", schema)).rejects.toMatchObject({ kind: "cutOff" });
  const [first, second] = limitsOf(server);
  expect([first, model.usage.outputTokens]).toEqual([512, first + second + 2]);
});

test("a list of choices that OpenAI would refuse is not sent", async () => {
  const many = Array.from({ length: 251 }, (_, index) => `f${index}`);
  const lists = [["a", "b'"], ['say("a")'], ["a\nb"], many];
  const { server, model } = await modelFor([{ picks: ["", "", "", ""] }]);
  await model.ask("?", z.object({ picks: z.tuple(lists.map(oneOf)) }));
  const { picks } = server.requests[0].body.response_format.json_schema.schema.properties;
  expect(picks.prefixItems.map((each) => each.enum)).toEqual([
    lists[0],
    undefined,
    undefined,
    undefined,
  ]);
});

test("a temperature is sent only if one is set", async () => {
  const { server, model } = await modelFor([{ answer: 1 }, { answer: 1 }]);
  await model.ask("?", schema);
  vi.stubEnv("MUTSIEVE_MODEL_TEMPERATURE", "0");
  await Model.required({}, {}, "This").ask("?", schema);
  expect(server.requests.map(({ body }) => body.temperature)).toEqual([undefined, 0]);
  vi.stubEnv("MUTSIEVE_MODEL_TEMPERATURE", "0,2");
  expect(() => Model.optional({}, {})).toThrow("a number from 0 to 2");
});

test("an interruption ends a reply", async () => {
  const controller = new AbortController();
  const interruptSoon = () => {
    setTimeout(() => controller.abort(), 100);
    return serve.slowly(0);
  };
  const { model } = await modelFor([interruptSoon], { context: { signal: controller.signal } });
  await expect(model.ask("?", schema)).rejects.toMatchObject({ exitCode: 130 });
});

test("a check finds the model in the server's list", async () => {
  const { server } = await modelFor([]);
  server.models.push("big:latest");
  expect(await modelCheck({ model: "big" }, {})).toMatchObject({ status: "ok" });
  expect((await modelCheck({ model: "huge" }, {})).detail).toContain("it has tiny, big:latest");
  vi.stubEnv("MUTSIEVE_MODEL", "");
  expect((await modelCheck({}, {})).detail).toContain("No model is named");
});
