import { z } from "zod";
import { withPool } from "../judge/pool.js";
import type { Context } from "../model/context.js";
import { projectInput } from "../model/operation.js";
import { writeNewFile } from "../new-tests/paths.js";
import { locateFile, withOwnFolder } from "../project/target-file.js";
import { Asker } from "../provider/asker.js";
import { Gemini, modelInput } from "../provider/gemini.js";
import { usageSchema } from "../provider/usage.js";
import { withHelper } from "../system/helper.js";
import { type Session, withSession } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import { assemble } from "./assembly.js";
import { Bench } from "./bench.js";
import { coverageSchema, figuresOf, missedBy } from "./coverage.js";
import { gapsIn } from "./coverage-rounds.js";
import { type Draft, Drafting } from "./drafts.js";
import { findStartingPoint } from "./starting-point.js";
import { findSubject, frameworkSchema } from "./subject.js";
import { TestLoop } from "./test-loop.js";

export const testWritingInput = projectInput.extend({
  ...modelInput,
  file: z.string().min(1).describe("The Python file to write tests for."),
  functions: z.array(z.string().min(1)).default([]).describe("Only these. Default: all."),
  framework: frameworkSchema.optional().describe("Default: what the project's tests use."),
});

const testSchema = z.object({ name: z.string(), target: z.string() });

export const writtenTestsSchema = z.object({
  project: z.string().describe("The folder that the paths are relative to."),
  file: z.string(),
  testFile: z.string().nullable().describe("The new file; null if no test was kept."),
  framework: frameworkSchema,
  kept: z.array(testSchema.extend({ repairs: z.number() })),
  possibleBugs: z
    .array(
      testSchema.extend({
        source: z.string(),
        output: z.string(),
        explanation: z.string().optional().describe("Gemini's opinion, unchecked."),
      }),
    )
    .describe(
      "Tests that still fail. Either they or the code are wrong. They are not in the file.",
    ),
  rejected: z.array(testSchema.extend({ reason: z.string() })),
  coverage: z
    .object({ before: coverageSchema, after: coverageSchema })
    .describe("Of the file, by the whole suite."),
  missed: z.array(
    z.object({
      function: z.string(),
      lines: z.array(z.number()),
      branches: z
        .array(z.tuple([z.number(), z.number()]))
        .describe("From a line to a line; a negative one leaves the function."),
    }),
  ),
  failingTests: z.array(z.string()).describe("Existing tests that fail without the new ones."),
  usage: usageSchema,
  modelFailure: z.string().optional().describe("Why Gemini left part of the work undone."),
});
export type WrittenTests = z.infer<typeof writtenTestsSchema>;

async function finish(loop: TestLoop, drafts: Draft[], root: string): Promise<WrittenTests> {
  const { shop, asker, possibleBugs, rejected } = loop;
  const { subject, start } = shop;
  const { context } = shop.bench.pool;
  if (asker.failure && drafts.length + possibleBugs.length === 0) throw asker.failure;
  context.onProgress?.({ stage: "Running the new tests with the existing ones" });
  const { assembly, dropped } = await assemble(shop, drafts);
  if (assembly) writeNewFile(root, subject.testPath, assembly.text);
  if (assembly && !assembly.isCollected)
    context.onNotice?.(`pytest's settings leave out ${subject.testPath}. Name it to run it.`);
  const after = assembly?.measurement ?? start.measurement;
  const named = ({ name, target }: Draft) => ({ name, target });
  return {
    project: root,
    file: subject.source.path,
    testFile: assembly ? subject.testPath : null,
    framework: subject.framework,
    kept: (assembly?.tests ?? []).map((draft) => ({ ...named(draft), repairs: draft.repairs })),
    possibleBugs: possibleBugs.map(({ draft, reason, explanation }) => ({
      ...named(draft),
      source: draft.source,
      output: reason,
      explanation,
    })),
    rejected: [...rejected, ...dropped].map(({ draft, reason }) => ({ ...named(draft), reason })),
    coverage: { before: figuresOf(start.measurement), after: figuresOf(after) },
    missed: gapsIn(subject, missedBy(after)).map(({ owner, lines, branches }) => ({
      function: owner.qualifiedName,
      lines,
      branches,
    })),
    failingTests: [...start.failing],
    usage: asker.gemini.usage,
    modelFailure: asker.failure?.message,
  };
}

/** Gives `choose` the loop, then writes the tests that it returns to a new file. */
export async function writeTests(
  input: z.output<typeof testWritingInput>,
  context: Context,
  suffix: string | undefined,
  choose: (loop: TestLoop) => Promise<Draft[]>,
): Promise<WrittenTests> {
  const { root, path } = locateFile(input);
  const asker = new Asker(Gemini.required(input, context, "Writing tests"));
  const work = async (session: Session) => {
    const { interpreter } = session.project;
    const subject = await findSubject(session.project, { ...input, path, suffix }, context);
    await session.workspace([await ensureTool(interpreter, "coverage", context)]);
    const options = { python: interpreter.executable, signal: context.signal };
    return withHelper("author.drafts", options, (helper) =>
      withPool(session, { jobs: 1, mayFork: false }, async (pool) => {
        const [bench, drafting] = [new Bench(pool, path), new Drafting(helper, subject)];
        const start = await findStartingPoint(bench, drafting, subject);
        const loop = new TestLoop({ subject, bench, drafting, start }, asker);
        return finish(loop, await choose(loop), root);
      }),
    );
  };
  return withOwnFolder({ root, path }, (project) =>
    withSession({ ...input, project }, context, work),
  );
}
