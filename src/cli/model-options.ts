import type { Command } from "commander";
import type { ModelInput } from "../provider/settings.js";
import { wholeNumber } from "./command.js";

export type ModelFlags = ModelInput;

/** Setting the process title hides our arguments, and so the key, from other processes. */
function hidden(key: string): string {
  process.title = "mutsieve";
  return key;
}

/** Adds `--allow-network` to a command that runs a model's tests. */
export function networkOption(command: Command): Command {
  return command.option(
    "--allow-network",
    "let the model's tests reach beyond loopback, and start programs",
  );
}

/** The flags that choose a model. A command whose model is optional can insist on one, or on none. */
export function modelOptions(command: Command, use?: "optional"): Command {
  command.optionsGroup("Model options:");
  if (use) {
    command
      .option("--model [name]", "insist on a model (default name: MUTSIEVE_MODEL)")
      .option("--no-model", "use no model, even if one is set");
  } else command.option("--model <name>", "the model (default: MUTSIEVE_MODEL)");
  return command
    .option("--model-url <url>", "an OpenAI-compatible server (default: MUTSIEVE_MODEL_URL)")
    .option("--model-key <key>", "its key (default: MUTSIEVE_MODEL_KEY)", hidden)
    .option("--model-context <tokens>", "its context size (default: 8192)", wholeNumber)
    .option("--api-key <key>", "a Gemini API key (default: GEMINI_API_KEY)", hidden)
    .optionsGroup("Options:");
}
