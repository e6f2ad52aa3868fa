import { z } from "zod";
import { shortened } from "../../model/wording.js";
import { type Analysis, type AnalyzedFunction, sourceOf } from "../../project/analysis.js";
import type { BatchClient } from "../../provider/batches.js";
import { fenced, prompt } from "../../provider/prompt.js";
import { atMost, between, oneOf } from "../../provider/reply-schema.js";
import { packageFile } from "../../system/package-files.js";
import type { Crash } from "./findings.js";

export const MOST_INPUTS = 100;
export const EXPECTATIONS = ["normal", "edge_case", "error"] as const;
/** Free keys allow few requests a day, so one request covers many functions. */
const INPUTS_IN_A_REQUEST = 200;
const TOKENS_OF_AN_INPUT = 70;
const MOST_CRASHES_EXPLAINED = 20;
const LONGEST_FUNCTION = 12_000;

const keywordSchema = z.object({ name: z.string(), value: z.string() });
const proposalSchema = z.object({
  args: z.array(z.string()).describe("Each a Python literal."),
  kwargs: z.array(keywordSchema).default([]),
  description: z.string().default(""),
  expected: z.enum(EXPECTATIONS).default("normal"),
});
export type Proposal = z.infer<typeof proposalSchema>;

const opinionSchema = z.object({ number: z.number(), cause: z.string(), fix: z.string() });

const promptFile = (name: string) => packageFile(`search/fuzz/prompts/${name}.md`);

function quoted({ model }: BatchClient, analysis: Analysis, target: AnalyzedFunction): string {
  return fenced(shortened(sourceOf(analysis, target), Math.min(LONGEST_FUNCTION, model.room / 2)));
}

/** The parameters that a caller gives. */
export function givenParameters({ kind, parameters }: AnalyzedFunction) {
  const isBound = kind !== "function" && kind !== "staticmethod";
  return parameters.slice(isBound && parameters[0]?.kind !== "var_positional" ? 1 : 0);
}

/** A small model puts all its inputs in one `args`, unless the schema has no room for that. */
function proposalFor(batch: AnalyzedFunction[]) {
  const each = batch.map(givenParameters);
  if (each.flat().some(({ kind }) => kind.startsWith("var_"))) return proposalSchema;
  const most = Math.max(...each.map(({ length }) => length));
  const least = Math.min(
    ...each.map((own) => own.filter((p) => p.default === null && p.kind !== "keyword_only").length),
  );
  return proposalSchema.extend({
    args: between(least, most, z.string()).describe("Each a Python literal."),
    kwargs: atMost(most - least, keywordSchema).default([]),
  });
}

/** Inputs for each target that takes arguments. Failures of the service are left in `client`. */
export async function proposeInputs(
  client: BatchClient,
  analysis: Analysis,
  targets: AnalyzedFunction[],
  count: number,
): Promise<Map<AnalyzedFunction, Proposal[]>> {
  const asked = targets.filter((each) => givenParameters(each).length > 0);
  const namesOf = (batch: AnalyzedFunction[]) => batch.map((each) => each.qualifiedName);
  const replies = await client.askInBatches(asked, {
    most: Math.min(30, Math.floor(INPUTS_IN_A_REQUEST / count)),
    tokensEach: TOKENS_OF_AN_INPUT * count,
    request: (batch) =>
      prompt(promptFile("inputs"), {
        count,
        name: namesOf(batch)[0] ?? "",
        functions: batch
          .map((target) => `## ${target.qualifiedName}\n${quoted(client, analysis, target)}`)
          .join("\n\n"),
      }),
    schema(batch) {
      const answer = z.object({
        name: oneOf(namesOf(batch)),
        inputs: between(count, count, proposalFor(batch)),
      });
      return z.object({ functions: between(1, batch.length, answer) });
    },
  });
  const answers = replies.flatMap(({ functions }) => functions);
  const named = (name: string) => answers.find((each) => each.name === name);
  return new Map(
    asked.map((target) => {
      const answer = named(target.qualifiedName) ?? named(target.name);
      return [target, answer?.inputs.slice(0, count) ?? []];
    }),
  );
}

/** The crashes, the first of them with a likely cause and a fix. */
export async function explainCrashes(
  client: BatchClient,
  analysis: Analysis,
  crashes: Crash[],
): Promise<Crash[]> {
  const described = (crash: Crash) => {
    const code = analysis.functions
      .filter(({ qualifiedName }) => crash.function.split(" ")[0] === qualifiedName)
      .map((target) => quoted(client, analysis, target));
    const evidence = [fenced(crash.call), fenced(crash.traceback, "text")];
    return [`## Crash ${crashes.indexOf(crash) + 1}`, ...code, ...evidence].join("\n");
  };
  const replies = await client.askInBatches(crashes.slice(0, MOST_CRASHES_EXPLAINED), {
    most: MOST_CRASHES_EXPLAINED,
    tokensEach: 150,
    request: (batch) =>
      prompt(promptFile("causes"), { crashes: batch.map(described).join("\n\n") }),
    schema: (batch) => z.object({ crashes: between(1, batch.length, opinionSchema) }),
  });
  const opinions = replies.flatMap((reply) => reply.crashes);
  return crashes.map((crash, index) => {
    const opinion = opinions.find(({ number }) => number === index + 1);
    if (!opinion || index >= MOST_CRASHES_EXPLAINED) return crash;
    const [likelyCause, suggestedFix] = [opinion.cause, opinion.fix].map((text) =>
      shortened(text, 600),
    );
    return { ...crash, likelyCause, suggestedFix };
  });
}
