import { Option } from "commander";

/** Setting the process title hides our arguments, and so the key, from other processes. */
function hidden(key: string): string {
  process.title = "mutsieve";
  return key;
}

/** `--api-key`, for a command that can use Gemini. It arrives as `flags.apiKey`. */
export function apiKeyOption(): Option {
  return new Option("--api-key <key>", "a Gemini API key (default: GEMINI_API_KEY)").argParser(
    hidden,
  );
}
