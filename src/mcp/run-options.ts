import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { errorMessage, MutsieveError } from "../model/errors.js";
import { runnerSchema } from "../model/mutant.js";
import { parseInput } from "../model/operation.js";
import type { RunInput } from "../operations/run.js";

const FLAGS = {
  "max-children": { type: "string" },
  jobs: { type: "string", short: "j" },
  runner: { type: "string" },
  operators: { type: "string" },
  "skip-failing": { type: "boolean" },
  since: { type: "string" },
  shard: { type: "string" },
  "max-time": { type: "string" },
  sample: { type: "string" },
  seed: { type: "string" },
  "min-score": { type: "string" },
  "fail-on-unchecked": { type: "boolean" },
} as const;

/** Splits at spaces outside quotes. Text that is the path of a file stays whole. No shell sees it. */
export function splitWords(text: string | undefined, project = "."): string[] {
  if (text === undefined) return [];
  if (
    existsSync(resolve(project, text.split("::")[0] ?? "")) &&
    !/\.py(::\S*)?\s+\S+\.py/.test(text)
  )
    return [text];
  return [...text.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare ?? "",
  );
}

/** Parses a fixed set of flags. None is passed on to pytest, whose options can load code. */
export function parseRunOptions(
  options: string | undefined,
): Pick<
  RunInput,
  | "jobs"
  | "runner"
  | "operators"
  | "skipFailing"
  | "since"
  | "shard"
  | "maxTime"
  | "sample"
  | "seed"
  | "minScore"
  | "failOnUnchecked"
> {
  const parse = () => {
    try {
      return parseArgs({ args: splitWords(options), options: FLAGS }).values;
    } catch (error) {
      throw new MutsieveError(
        `Bad options. ${errorMessage(error).split(". ")[0]}.`,
        `The options are ${Object.keys(FLAGS)
          .map((flag) => `--${flag}`)
          .join(", ")}.`,
      );
    }
  };
  const values = parse();
  const number = (text: string | undefined) => (text === undefined ? undefined : Number(text));
  return {
    jobs: number(values["max-children"] ?? values.jobs),
    runner: parseInput(runnerSchema.optional(), values.runner),
    operators: values.operators,
    skipFailing: values["skip-failing"],
    since: values.since,
    shard: values.shard,
    maxTime: values["max-time"],
    sample: number(values.sample),
    seed: number(values.seed),
    failOnUnchecked: values["fail-on-unchecked"],
    minScore:
      values["min-score"] === undefined ? undefined : Number.parseFloat(values["min-score"]),
  };
}
