import { z } from "zod";
import { establishBaseline } from "../judge/baseline.js";
import { type JudgedMutant, type Runner, runnerSchema } from "../model/mutant.js";
import { countStatuses } from "../model/score.js";
import { listed } from "../model/wording.js";
import { generatorKey } from "../mutmut/catalog.js";
import { isMutmut2 } from "../mutmut/command.js";
import { runMutmutItself } from "../mutmut/own-run.js";
import { pytestArguments } from "../project/project.js";
import { describeScope, isWholeProject, type Selector, selectorFor } from "../project/scope.js";
import { changedPaths } from "../project/snapshot.js";
import { chooseTool, ensureTool, TESTED_VERSIONS } from "../project/tools.js";
import { recordVerdicts, takeMutants } from "./shared/mutmut-verdicts.js";
import { operation, projectInput } from "./shared/operation.js";
import { readResults } from "./shared/results.js";
import { type Session, withSession } from "./shared/session.js";
import {
  baselineDuring,
  commit,
  generate,
  judge,
  type Request,
  readCatalog,
  setupOf,
} from "./shared/stages.js";
import { summarise, summarySchema } from "./shared/summary.js";
import { listSurvivors, survivorSchema } from "./shared/survivor-list.js";

const FIRST_SURVIVORS = 5;

export const runInput = projectInput.extend({
  targets: z
    .array(z.string().min(1))
    .default([])
    .describe("Paths, dotted modules, functions or mutant patterns."),
  jobs: z.int().min(1).max(1024).optional(),
  runner: runnerSchema.optional(),
  skipFailing: z.boolean().optional(),
  pytestArgs: z.array(z.string()).default([]),
});
export type RunInput = z.input<typeof runInput>;

export const runResult = summarySchema.extend({
  judged: z.number().describe("Mutants judged by this run. The other verdicts still held."),
  seconds: z.number(),
  survivors: z.array(survivorSchema).describe("The first few, most material first."),
});
export type RunResult = z.infer<typeof runResult>;

function requestFor(
  { project, chosenPython, context }: Session,
  input: z.output<typeof runInput>,
): Request {
  const { interpreter, settings, mutmutSettings } = project;
  const runner =
    input.runner ??
    settings.runner ??
    (isMutmut2(interpreter.packages.get("mutmut")) ? "mutmut" : "fast");
  if (runner !== "mutmut" && mutmutSettings.unapplied.length > 0) {
    context.onNotice?.(
      `Only \`--runner mutmut\` applies mutmut's ${listed(mutmutSettings.unapplied)}.`,
    );
  }
  return {
    startedAt: new Date().toISOString(),
    scope: { targets: input.targets },
    runner,
    mutmutVersion: chooseTool(
      interpreter,
      "mutmut",
      runner === "mutmut" ? undefined : TESTED_VERSIONS.mutmut,
    ).version,
    python: chosenPython,
    pytestArgs: input.pytestArgs,
    skipFailing: input.skipFailing ?? settings.skip_failing ?? false,
  };
}

function needsJudging({ verdict }: JudgedMutant, runner: Runner): boolean {
  return (
    !verdict || verdict.stale === true || (verdict.runner !== "fresh" && verdict.runner !== runner)
  );
}

/** Answers from the store, without starting Python, if nothing has changed and all is judged. */
function reuseAll(session: Session, request: Request, selector: Selector): boolean {
  const { project, store } = session;
  const [last, baseline] = [store.run.read(), store.baseline.read()];
  if (!last || !baseline || changedPaths(last.snapshot, project.snapshot).length > 0) return false;
  if (baseline.setup !== setupOf(session, baseline.suite, request)) return false;
  const versions = store.sources.versions();
  const paths = [...versions.keys()];
  const needed = isWholeProject(request.scope)
    ? paths
    : selector
        .files(paths.flatMap((path) => store.sources.read(path) ?? []))
        .map(({ path }) => path);
  const generator = generatorKey(project, request.mutmutVersion);
  if (needed.some((path) => versions.get(path)?.generator !== generator)) return false;
  const mutants = selector.mutants(store.mutants.all());
  if (mutants.some((mutant) => needsJudging(mutant, request.runner))) return false;
  store.transaction(() => {
    store.run.write({ ...request, notMutated: last.notMutated, snapshot: last.snapshot });
    store.mutants.setScope(mutants);
  });
  return true;
}

/** Returns how many mutants it judged. */
async function judgeWithPytest(
  session: Session,
  request: Request,
  selector: Selector,
  jobs?: number,
): Promise<number> {
  if (reuseAll(session, request, selector)) return 0;
  const catalog = await readCatalog(session);
  const files = selector.files(catalog.files);
  return session.withPool(
    { jobs, mayFork: request.runner === "fast", pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await baselineDuring(
        generate(session, catalog, files, pool.jobs, false),
        pool,
        request,
      );
      commit(session, catalog, baseline, request, selector);
      const inScope = session.store.mutants.all().filter((mutant) => mutant.inScope);
      const open = inScope.filter((mutant) => needsJudging(mutant, request.runner));
      const isMostlyCold = open.length > inScope.length / 2;
      await judge(session, pool, baseline, request, open, isMostlyCold);
      return open.length;
    },
  );
}

async function leaveToMutmut(
  session: Session,
  request: Request,
  selector: Selector,
  jobs?: number,
): Promise<number> {
  const { project, store, context } = session;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context);
  const workspace = await session.workspace([mutmut]);
  const catalog = await readCatalog(session);
  const files = selector.files(catalog.files);
  return session.withPool(
    { jobs, mayFork: false, pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await establishBaseline(pool, request.skipFailing);
      const leftOut = [...pool.skip].map(
        (test) => `--${test.includes("::") ? "deselect" : "ignore"}=${test}`,
      );
      const args = [...pytestArguments(project), ...request.pytestArgs, ...leftOut];
      const results = await runMutmutItself(
        { workspace, mutmut, files, pytestArguments: args, jobs: pool.jobs },
        context,
      );
      takeMutants(catalog, results);
      store.transaction(() => {
        commit(session, catalog, baseline, request, selector);
        recordVerdicts(store, results);
      });
      return [...results.values()].flat().length;
    },
  );
}

/** Mutation-tests a project, or part of it. Verdicts that no change can have altered are reused. */
export const run = operation(runInput, (input, context): Promise<RunResult> => {
  const started = performance.now();
  return withSession(input, context, async (session) => {
    const request = requestFor(session, input);
    const selector = selectorFor(session.project, request.scope);
    const judged = await (request.runner === "mutmut" ? leaveToMutmut : judgeWithPytest)(
      session,
      request,
      selector,
      input.jobs,
    );
    const results = readResults(session);
    const mutants = results.mutants.filter(({ inScope }) => inScope);
    const scope = describeScope(request.scope);
    session.store.addToHistory({
      finishedAt: new Date().toISOString(),
      runner: request.runner,
      scope,
      counts: countStatuses(mutants),
    });
    const { survivors } = listSurvivors(results, mutants, { offset: 0, limit: FIRST_SURVIVORS });
    return {
      ...summarise(results, mutants, scope),
      judged,
      seconds: (performance.now() - started) / 1000,
      survivors,
    };
  });
});
