import { z } from "zod";
import type { Context } from "../model/context.js";
import { projectInput } from "../model/operation.js";
import { coverageSchema, figuresOf, missedBy } from "../new-tests/coverage.js";
import { writeNewFile } from "../new-tests/paths.js";
import { Prover } from "../new-tests/prover.js";
import { withRunner } from "../new-tests/runner.js";
import { TestFileLayout } from "../new-tests/test-files.js";
import { locateFile, withOwnFolder } from "../project/target-file.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput, networkInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { type Session, withSession } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import { AssertionCheck } from "./assertion-check.js";
import { gapsIn } from "./coverage-rounds.js";
import type { Draft } from "./drafts.js";
import { mutantsOfFile } from "./file-mutants.js";
import { measureInitialCoverage } from "./initial-coverage.js";
import { findSubject, frameworkSchema } from "./subject.js";
import { refusalText, TestLoop } from "./test-loop.js";

export const testWritingInput = projectInput.extend({
  ...modelInput,
  ...networkInput,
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
        explanation: z.string().optional().describe("The model's opinion, unchecked."),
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
  modelFailure: z.string().optional().describe("Why the model left part of the work undone."),
});
export type WrittenTests = z.infer<typeof writtenTestsSchema>;

async function finish(loop: TestLoop, drafts: Draft[], root: string): Promise<WrittenTests> {
  const { session, subject, initial, prover, client, possibleBugs, rejected } = loop;
  const { context } = session;
  if (client.failure && drafts.length + possibleBugs.length === 0) throw client.failure;
  context.onProgress?.({ stage: "Running the new tests with the existing ones" });
  const { files, suite, refused } = await prover.proveFiles<Draft>((dropped) =>
    drafts.filter((draft) => !dropped.has(draft)),
  );
  const [file] = files;
  if (file) writeNewFile(root, file.path, file.text);
  if (file && !suite?.tests.some((test) => test.file === file.path))
    context.onNotice?.(`The test command leaves out ${file.path}. Name it to run it.`);
  const after = suite?.measurement ?? initial.measurement;
  const named = ({ name, target }: Draft) => ({ name, target });
  return {
    project: root,
    file: subject.source.path,
    testFile: file?.path ?? null,
    framework: subject.framework,
    kept: (file?.parts ?? []).map(({ candidate: { target, repairs }, names }) => ({
      name: names.join(", "),
      target,
      repairs,
    })),
    possibleBugs: possibleBugs.map((bug) => ({
      ...named(bug.candidate),
      source: bug.candidate.source,
      output: refusalText(bug),
      explanation: bug.explanation,
    })),
    rejected: [...rejected, ...refused].map((refusal) => ({
      ...named(refusal.candidate),
      reason: refusalText(refusal),
    })),
    coverage: { before: figuresOf(initial.measurement), after: figuresOf(after) },
    missed: gapsIn(subject, missedBy(after)).map(({ owner, lines, branches }) => ({
      function: owner.qualifiedName,
      lines,
      branches,
    })),
    failingTests: [...prover.failing.keys()],
    usage: client.model.usage,
    modelFailure: client.failure?.message,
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
  const client = new BatchClient(Model.required(input, context, "Writing tests"));
  const work = async (session: Session) => {
    const { interpreter } = session.project;
    const subject = await findSubject(session.project, { ...input, path, suffix }, context);
    await session.workspace([await ensureTool(interpreter, "coverage", context)]);
    return withRunner(
      session,
      { mayFork: true, confine: !input.allowNetwork, mayConnect: input.allowNetwork },
      async (runner) => {
        const layout = new TestFileLayout(session.project, context);
        const prover = new Prover(runner, layout, { measure: path });
        context.onProgress?.({ stage: "Measuring the existing tests" });
        const initial = await measureInitialCoverage(prover, subject);
        const { source, everyFunction } = subject;
        const mutants = () => mutantsOfFile(session, source);
        const assertions = new AssertionCheck(runner, source, everyFunction, mutants, context);
        const loop = new TestLoop(session, subject, initial, prover, client, assertions);
        return finish(loop, await choose(loop), root);
      },
    );
  };
  return withOwnFolder({ root, path }, (project) =>
    withSession({ ...input, project }, context, work),
  );
}
