import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const SERVER_KEY = "server-key-9876543210";

/** A reply that writes to the response itself. */
class Played {
  constructor(write) {
    this.write = write;
  }
}

const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const chunk = (delta, reason = null) =>
  event({ choices: [{ index: 0, delta, finish_reason: reason }] });

function streamed(text, reason, thinking) {
  const half = Math.ceil(text.length / 2);
  return new Played((response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(chunk({ role: "assistant", content: null, reasoning_content: thinking }));
    for (const content of [text.slice(0, half), text.slice(half)])
      response.write(chunk({ content }));
    if (reason) response.write(chunk({}, reason));
    response.write(event({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 25 } }));
    response.end("data: [DONE]\n\n");
  });
}

const json = (status, body, headers = {}) =>
  new Played((response) => {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });

/** The replies that are not a plain answer, in the wire format of OpenAI's chat completions. */
export const serve = {
  finished: streamed,
  error: (status, error, headers) => json(status, { error }, headers),
  errorInStream: (error) => new Played((response) => response.end(event({ error }))),
  redirect: (location) => json(307, {}, { location }),
  unending: (pieces, field = "content") =>
    new Played((response) => response.write(chunk({ [field]: "a" }).repeat(pieces))),
  /** Says a little at each interval, and then falls silent if there is no `text`. */
  slowly: (milliseconds, text = "") =>
    new Played(async (response) => {
      for (const content of text || " ") {
        response.write(chunk({ content }));
        await new Promise((resolve) => setTimeout(resolve, milliseconds));
      }
      if (text) response.end(chunk({}, "stop"));
    }),
};

function asPlayed(reply) {
  if (reply instanceof Played) return reply;
  if (reply === undefined) return serve.error(400, { message: "The script has no reply left." });
  return streamed(typeof reply === "string" ? reply : JSON.stringify(reply), "stop", "Hm.");
}

/** An OpenAI-compatible server on loopback, scripted as `startGemini` is. It ends with the test. */
export async function modelServer(...script) {
  const requests = [];
  const models = ["tiny"];
  const server = createServer(async (incoming, response) => {
    if (incoming.url === "/v1/models")
      return json(200, { object: "list", data: models.map((id) => ({ id })) }).write(response);
    if (incoming.url !== "/v1/chat/completions")
      return serve.error(404, { message: "File Not Found" }).write(response);
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const request = { headers: incoming.headers, body, prompt: body.messages.at(-1).content };
    requests.push(request);
    const next = script.shift();
    asPlayed(typeof next === "function" ? await next(request) : next).write(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const env = { MUTSIEVE_MODEL_URL: url, MUTSIEVE_MODEL: "tiny", MUTSIEVE_MODEL_KEY: SERVER_KEY };
  return { requests, models, url, env, close, add: (...replies) => script.push(...replies) };
}
