import { z } from "zod";
import { findWeakTests, testFindingsSchema } from "../audit/findings.js";
import { KillMatrix } from "../audit/matrix.js";
import { AuditRunner } from "../audit/runner.js";
import {
  type AuditScope,
  auditScope,
  chooseTests,
  filesFor,
  testsRunning,
} from "../audit/scope.js";
import { Coverage } from "../judge/plan/reach.js";
import { unique } from "../model/collections.js";
import { isSurvivor, type Mutant } from "../model/mutant.js";
import { operation, projectInput } from "../model/operation.js";
import {
  type OperatorSet,
  operatorsInput,
  operatorsText,
  parseOperators,
} from "../model/operators.js";
import { functionAt, type SourceFile } from "../model/outline.js";
import { notMutatedSchema } from "../model/run.js";
import { testFamily } from "../model/suite.js";
import type { Catalog } from "../mutants/catalog.js";
import { removeBodies } from "../mutants/further.js";
import { selectorFor, unreadableFiles } from "../project/scope.js";
import { requireSingleTests } from "../project/test-command.js";
import { generate, readCatalog } from "../run/generation.js";
import { judgeApart, leftOutTests, type Trial, withTrial } from "../run/trial.js";
import { Sources } from "../store/sources.js";
import { type Session, withSession } from "../workspace/session.js";

export const auditInput = projectInput.extend({
  targets: z
    .array(z.string().min(1))
    .default([])
    .describe("Tests to audit, or code whose tests to audit."),
  since: z
    .string()
    .regex(/^[^\0]+$/, "expected a branch, tag or commit")
    .optional()
    .describe(
      "Audit only the tests that are new or edited since the merge base with this git ref.",
    ),
  operators: operatorsInput
    .default("all")
    .describe("Which mutants are tried. The default is `all`."),
  jobs: z.int().min(1).max(1024).optional(),
  skipFailing: z.boolean().optional(),
  pytestArgs: z.array(z.string()).default([]),
});
export type AuditInput = z.input<typeof auditInput>;

const removableSchema = z.object({
  function: z.string(),
  file: z.string(),
  line: z.number(),
  tests: z.number().describe("The test functions that run it."),
});

export const auditResult = z.object({
  scope: z.string().describe("Which tests were audited."),
  operators: z.string(),
  tests: z.number().describe("The test functions that were audited."),
  mutants: z.number().describe("The mutants that they were run with, removed bodies included."),
  killed: z.number().describe("Those that failed one of them."),
  ...testFindingsSchema.shape,
  removable: z
    .array(removableSchema)
    .describe("Functions whose whole body can be removed with no test of the suite failing."),
  skippedTests: z.array(z.string()).describe("Not audited, because they are skipped."),
  flakyTests: z.array(z.string()),
  failingTests: z.array(z.string()).describe("Tests left out because they fail with no mutant."),
  notMutated: z.array(notMutatedSchema),
});
export type AuditResult = z.infer<typeof auditResult>;
type Measured = Omit<AuditResult, "scope" | "operators">;

const NOTHING: Measured = {
  ...{ tests: 0, mutants: 0, killed: 0, killNothing: [], onlyCrash: [], redundant: [] },
  ...{ removable: [], skippedTests: [], flakyTests: [], failingTests: [], notMutated: [] },
};

function scopeText({ code, tests }: AuditScope, since: string | undefined): string {
  const limits = [
    tests.length > 0 && `in ${tests.join(" ")}`,
    code.length > 0 && `of ${code.join(" ")}`,
    since !== undefined && `that are new or edited since ${since}`,
  ].filter(Boolean);
  return limits.length > 0 ? `the tests ${limits.join(" ")}` : "the whole suite";
}

/** Removed bodies that no audited test noticed get plain pytest's verdict, from the whole suite. */
async function removable(trial: Trial, coverage: Coverage, files: SourceFile[], bodies: Mutant[]) {
  await trial.pool.endStreams();
  const verdicts = await judgeApart(trial, files, bodies);
  const outlines = new Map(files.map(({ path, outline }) => [path, outline]));
  return bodies
    .filter(({ fingerprint }) => isSurvivor(verdicts.get(fingerprint)?.status ?? "pending"))
    .flatMap(({ file, line, function: name }) => {
      const outline = outlines.get(file);
      const owner = outline && functionAt(outline, line);
      if (!owner) return [];
      const tests = unique(coverage.testsOf(file, owner).map(({ id }) => testFamily(id))).length;
      return { function: name, file, line: owner.defLine, tests };
    })
    .sort((a, b) => b.tests - a.tests);
}

async function measure(
  session: Session,
  trial: Trial,
  catalog: Catalog,
  scope: AuditScope,
  operators: OperatorSet,
): Promise<Measured> {
  const { project, context } = session;
  const { pool, baseline } = trial;
  const coverage = new Coverage(baseline.suite, (path) => baseline.uses.get(path));
  const selector = selectorFor(project, { targets: scope.code, operators });
  const isNarrow = scope.since !== undefined || scope.tests.length > 0;
  let chosen = await chooseTests(project, scope, coverage, context);
  if (chosen.length === 0) return { ...NOTHING, ...leftOutTests(trial) };

  const files = filesFor(chosen, selector.files(catalog.files), coverage, scope);
  await generate(session, catalog, files, { jobs: pool.jobs, operators });
  const removed = await removeBodies(pool.workspace, files, context);
  const [mutants, bodies] = [catalog.mutantsOf(files), removed.mutants].map(selector.mutants) as [
    Mutant[],
    Mutant[],
  ];
  if (scope.code.length > 0 && !isNarrow) {
    const names = new Set([...mutants, ...bodies].map((each) => `${each.file}:${each.function}`));
    const running = new Set(
      files.flatMap((file) => testsRunning(coverage, file, (n) => names.has(`${file.path}:${n}`))),
    );
    chosen = chosen.filter((test) => running.has(test));
  }

  const runner = new AuditRunner(pool, baseline.suite);
  chosen = chosen.filter((test) => !pool.skip.has(test));
  const skipped = chosen.length > 0 ? await runner.start(chosen) : new Set();
  const audited = new Set(chosen.filter((test) => !skipped.has(test)));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const sources = new Sources({ read: (path) => byPath.get(path) });
  const matrix = new KillMatrix(pool, runner, coverage, sources, audited);
  await matrix.measure(bodies, mutants);

  const unnoticed = bodies.filter((body) => {
    const row = matrix.rows.get(body);
    return row ? row.size === 0 : !isNarrow;
  });
  const functions = await removable(trial, coverage, files, unnoticed);
  for (const test of runner.unreliable) pool.skip.add(test);
  const families = new Set([...audited].filter((test) => !pool.skip.has(test)).map(testFamily));
  const rows = [...matrix.rows.values()];
  return {
    ...{ tests: families.size, mutants: rows.length },
    killed: rows.filter(({ size }) => size > 0).length,
    ...findWeakTests([...families], rows, matrix.tried),
    removable: functions,
    skippedTests: unique(chosen.filter((test) => skipped.has(test)).map(testFamily)).filter(
      (test) => !families.has(test),
    ),
    ...leftOutTests(trial),
    notMutated: [...unreadableFiles(selector, catalog.notMutated), ...removed.notMutated],
  };
}

/** Says what each test is worth, from which tests kill which mutants. It changes and stores nothing. */
export const audit = operation(auditInput, (input, context) =>
  withSession(input, context, async (session): Promise<AuditResult> => {
    const { project } = session;
    requireSingleTests(project.layout.tests, "An audit");
    const operators = parseOperators(input.operators);
    const scope = auditScope(project, input.targets, input.since);
    const catalog = await readCatalog(session);
    // A mistyped target is refused before the suite runs.
    selectorFor(project, { targets: scope.code }).files(catalog.files);
    const mayHaveTests = scope.since?.paths.some(
      ({ after }) => after?.endsWith(".py") && !project.layout.sources.includes(after),
    );
    const measured =
      mayHaveTests === false
        ? NOTHING
        : await withTrial(session, input, (trial) =>
            measure(session, trial, catalog, scope, operators),
          );
    return {
      scope: scopeText(scope, input.since),
      operators: operatorsText(operators),
      ...measured,
    };
  }),
);
