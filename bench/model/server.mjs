import { once } from "node:events";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { makeEnvironment, REPOSITORY, run } from "../../scripts/commands.mjs";

const MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const NAME = "SmolLM2-1.7B-Instruct-Q4_0";
const CONTEXT = "4096";

/** Downloads and converts the model once. It takes 1 GB, and 7 GB of `scratch` on the way. */
async function modelFile(scratch) {
  const file = join(REPOSITORY, ".tools/models", `${NAME}.gguf`);
  if (existsSync(file)) return file;
  console.error(`Downloading and converting ${MODEL}.`);
  const [weights, whole] = [join(scratch, "weights"), join(scratch, "whole.gguf")];
  const packages = ["huggingface_hub", "gguf", "safetensors"];
  const python = await makeEnvironment(join(scratch, "converter"), packages);
  const wanted = ["*.json", "merges.txt", "model.safetensors"].flatMap((each) => [
    "--include",
    each,
  ]);
  await run([join(python, "../hf"), "download", MODEL, ...wanted, "--local-dir", weights]);
  await run([python, join(REPOSITORY, "bench/model/to_gguf.py"), weights, whole]);
  mkdirSync(join(file, ".."), { recursive: true });
  await run(["llama-quantize", whole, `${file}.part`, "Q4_0"]);
  renameSync(`${file}.part`, file);
  return file;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Starts llama-server on loopback, and gives the variables that make mutsieve use it. */
export async function startServer(scratch, threads) {
  await run(["llama-server", "--version"]).catch(() => {
    throw new Error("Put llama.cpp's llama-server on PATH, or set MUTSIEVE_MODEL_URL.");
  });
  const [file, port] = [await modelFile(scratch), await freePort()];
  const server = run(
    [
      ...["llama-server", "--model", file, "--alias", NAME, "--host", "127.0.0.1", "--port", port],
      ...["--ctx-size", CONTEXT, "--parallel", "1", "--seed", "1"],
      ...(threads ? ["--threads", threads] : []),
    ],
    { reject: false },
  );
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error((await server).stderr);
    await delay(500);
  }
  const env = { MUTSIEVE_MODEL_URL: url, MUTSIEVE_MODEL: NAME, MUTSIEVE_MODEL_CONTEXT: CONTEXT };
  return { env, stop: () => server.kill() };
}
