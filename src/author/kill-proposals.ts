import { basename } from "node:path";
import { z } from "zod";
import { groupBy } from "../model/collections.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { patchDiff } from "../model/patch.js";
import { SourceText } from "../model/source-text.js";
import { shortened } from "../model/wording.js";
import type { KillingTests, KillProposal } from "../new-tests/killing-tests.js";
import { importName } from "../project/layout.js";
import type { BatchClient, Question } from "../provider/batches.js";
import { fenced, prompt } from "../provider/prompt.js";
import { between, oneOf } from "../provider/reply-schema.js";
import { type NearestTest, nearestTest } from "../results/nearest-test.js";
import type { Results } from "../results/results.js";
import type { Session } from "../workspace/session.js";
import { splitTests } from "./drafts.js";
import { excerpt } from "./excerpt.js";

const MOST = { mutants: 60, rounds: 3, diff: 2000 };
/** The share of a request that one covering test may take, with its fixtures. */
const COVERING_SHARE = 1 / 3;

/** A mutant for the model to kill. */
export interface KillTarget {
  mutant: Mutant;
  source: SourceFile;
  module: string;
  covering?: NearestTest | undefined;
}

/** The first of these survivors, each with the test that runs it. */
export async function killTargets(
  { project, context }: Session,
  results: Results,
  mutants: readonly JudgedMutant[],
): Promise<KillTarget[]> {
  const targets: KillTarget[] = [];
  for (const mutant of mutants.slice(0, MOST.mutants)) {
    targets.push({
      mutant,
      source: results.sources.get(mutant.file),
      module: importName(project.layout, mutant.file),
      covering: await nearestTest(results, mutant, context),
    });
  }
  return targets;
}

function coveringText(
  { runsMutant, imports, fixtures, source }: NearestTest,
  room: number,
): string {
  const parts = [imports.join("\n"), ...fixtures.map((each) => each.source), source];
  const whole = parts.filter(Boolean).join("\n\n");
  const text = whole.length <= room ? whole : shortened(source, room);
  return `This test runs ${runsMutant ? "that line" : "the code near it"}:\n${fenced(text)}`;
}

/** What a new file lacks of the covering test's surroundings. pytest finds a conftest by itself. */
function supportOf(covering: NearestTest | undefined): string[] {
  const own = covering?.fixtures.filter(
    ({ file, source }) =>
      basename(file) !== "conftest.py" && !/def \w+\(\s*(self|cls)\b/.test(source),
  );
  return [...(covering?.imports ?? []), ...(own ?? []).map(({ source }) => source)];
}

function killQuestion(targets: KillTarget[], refusals: KillingTests["refusals"], room: number) {
  const labelOf = (target: KillTarget) => `M${targets.indexOf(target) + 1}`;
  const described = (target: KillTarget, index: number, batch: KillTarget[]) => {
    const { mutant, source, covering } = target;
    const isShown = batch.slice(0, index).some((each) => each.covering?.id === covering?.id);
    const last = [...refusals].findLast(([proposal]) => proposal.mutant === mutant);
    return [
      `${labelOf(target)}, in ${mutant.function || "the module"}:`,
      fenced(shortened(patchDiff(new SourceText(source.text), mutant), MOST.diff), "diff"),
      ...(covering && !isShown ? [coveringText(covering, room * COVERING_SHARE)] : []),
      ...(last ? ["This test was refused:", fenced(last[0].source), fenced(last[1], "")] : []),
    ].join("\n");
  };
  const question = {
    most: 20,
    tokensEach: 400,
    request(batch) {
      const [first] = batch as [KillTarget];
      const labels = [...groupBy(batch, ({ mutant }) => mutant.line)];
      const notes = new Map(labels.map(([line, own]) => [line, own.map(labelOf).join(", ")]));
      return prompt("kill", {
        module: first.module,
        source: excerpt(first.source, { lines: [...notes.keys()], room, notes }),
        mutants: batch.map(described).join("\n\n"),
        function: first.mutant.function || first.module,
      });
    },
    schema: (batch) =>
      z.object({
        tests: between(
          1,
          batch.length,
          z.object({ mutant: oneOf(batch.map(labelOf)), code: z.string() }),
        ),
      }),
  } satisfies Question<KillTarget, unknown>;
  return { question, labelOf };
}

/** Tests for targets in one file. Those not worth running are refused here. */
async function propose(
  session: Session,
  client: BatchClient,
  tests: KillingTests,
  targets: KillTarget[],
): Promise<{ answered: KillTarget[]; proposals: KillProposal[] }> {
  const { question, labelOf } = killQuestion(targets, tests.refusals, client.model.room);
  session.context.onProgress?.({ stage: "Asking the model for tests" });
  const replies = (await client.askInBatches(targets, question)).flatMap((reply) => reply.tests);
  const answers = targets.flatMap((target) => {
    const code = replies.find(({ mutant }) => mutant.trim() === labelOf(target))?.code;
    return code ? { target, code, support: supportOf(target.covering) } : [];
  });
  const [{ module, source }] = targets as [KillTarget];
  const drafts = await splitTests(
    session,
    { module, text: source.text, framework: "pytest" },
    answers,
  );
  const answered = new Set<KillTarget>();
  const proposals: KillProposal[] = [];
  for (const [index, { target }] of answers.entries()) {
    const { mutant } = target;
    for (const { source, problem } of drafts[index] ?? []) {
      const tried = [...tests.refusals.keys()];
      if (tried.some((each) => each.mutant === mutant && each.source === source)) continue;
      const proposal = { mutant, origin: "model" as const, source };
      answered.add(target);
      if (problem) tests.refusals.set(proposal, problem);
      else proposals.push(proposal);
    }
  }
  return { answered: [...answered], proposals };
}

/**
 * Has the model write tests for the targets, and repair those that are refused. Returns those that
 * passed on the code and failed on their mutant. Failures of the service are left in `client`.
 */
export async function killWithModel(
  session: Session,
  client: BatchClient,
  tests: KillingTests,
  targets: KillTarget[],
): Promise<KillProposal[]> {
  const all: KillProposal[] = [];
  let alive = targets;
  for (let round = 0; round < MOST.rounds && alive.length > 0 && !client.isStopped; round++) {
    const rounds = [];
    for (const inFile of groupBy(alive, ({ mutant }) => mutant.file).values())
      rounds.push(await propose(session, client, tests, inFile));
    const proposals = rounds.flatMap((each) => each.proposals);
    await tests.add(proposals);
    all.push(...proposals);
    alive = rounds
      .flatMap(({ answered }) => answered)
      .filter(({ mutant }) => !tests.isKilled(mutant));
  }
  return all.filter((proposal) => !tests.refusals.has(proposal));
}
