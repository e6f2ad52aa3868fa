import { z } from "zod";
import { shortened } from "../model/wording.js";
import { type Analysis, type AnalyzedFunction, sourceOf } from "../project/analysis.js";
import type { Model } from "../provider/model.js";
import { fenced, prompt } from "../provider/prompt.js";
import { packageFile } from "../system/package-files.js";
import type { Crash } from "./findings.js";

export const MOST_INPUTS = 100;
export const EXPECTATIONS = ["normal", "edge_case", "error"] as const;
/** Free keys allow few requests a day, so one request covers many functions. */
const INPUTS_IN_A_REQUEST = 200;
const MOST_CRASHES_EXPLAINED = 20;
const LONGEST_FUNCTION = 12_000;

const proposalSchema = z.object({
  args: z.array(z.string()).describe("Each a Python literal."),
  kwargs: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  description: z.string().default(""),
  expected: z.enum(EXPECTATIONS).default("normal"),
});
export type Proposal = z.infer<typeof proposalSchema>;

const inputsReply = z.object({
  functions: z.array(z.object({ name: z.string(), inputs: z.array(proposalSchema) })),
});
const causesReply = z.object({
  crashes: z.array(z.object({ number: z.int(), cause: z.string(), fix: z.string() })),
});

const promptFile = (name: string) => packageFile(`fuzz/prompts/${name}.md`);

function quoted(analysis: Analysis, target: AnalyzedFunction): string {
  return fenced(shortened(sourceOf(analysis, target), LONGEST_FUNCTION));
}

/** The parameters that a caller gives. */
export function givenParameters({ kind, parameters }: AnalyzedFunction) {
  const isBound = kind !== "function" && kind !== "staticmethod";
  return parameters.slice(isBound && parameters[0]?.kind !== "var_positional" ? 1 : 0);
}

/** The targets that take arguments, in groups that each fit one request. */
export function batchesOf(targets: AnalyzedFunction[], count: number): AnalyzedFunction[][] {
  const asked = count > 0 ? targets.filter((each) => givenParameters(each).length > 0) : [];
  const size = Math.min(30, Math.floor(INPUTS_IN_A_REQUEST / Math.max(count, 1)));
  return Array.from({ length: Math.ceil(asked.length / size) }, (_, index) =>
    asked.slice(index * size, (index + 1) * size),
  );
}

export async function proposeInputs(
  model: Model,
  analysis: Analysis,
  batch: AnalyzedFunction[],
  count: number,
): Promise<[AnalyzedFunction, Proposal[]][]> {
  const functions = batch
    .map((target) => `## ${target.qualifiedName}\n${quoted(analysis, target)}`)
    .join("\n\n");
  const reply = await model.ask(prompt(promptFile("inputs"), { count, functions }), inputsReply);
  return batch.map((target) => {
    const named = (name: string) => reply.functions.find((each) => each.name === name);
    const answer = named(target.qualifiedName) ?? named(target.name);
    return [target, answer?.inputs.slice(0, count) ?? []];
  });
}

/** The crashes, the first of them with a likely cause and a fix. */
export async function explainCrashes(
  model: Model,
  analysis: Analysis,
  crashes: Crash[],
): Promise<Crash[]> {
  const described = crashes.slice(0, MOST_CRASHES_EXPLAINED).map((crash, index) => {
    const code = analysis.functions
      .filter(({ qualifiedName }) => crash.function.split(" ")[0] === qualifiedName)
      .map((target) => quoted(analysis, target));
    const evidence = [fenced(crash.call), fenced(crash.traceback, "text")];
    return [`## Crash ${index + 1}`, ...code, ...evidence].join("\n");
  });
  const request = prompt(promptFile("causes"), { crashes: described.join("\n\n") });
  const reply = await model.ask(request, causesReply);
  return crashes.map((crash, index) => {
    const opinion = reply.crashes.find(({ number }) => number === index + 1);
    if (!opinion || index >= MOST_CRASHES_EXPLAINED) return crash;
    const [likelyCause, suggestedFix] = [opinion.cause, opinion.fix].map((text) =>
      shortened(text, 600),
    );
    return { ...crash, likelyCause, suggestedFix };
  });
}
