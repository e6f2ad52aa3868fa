import { z } from "zod";
import { establishBaseline } from "../judge/baseline.js";
import { relevantChanges } from "../judge/changes.js";
import { MutsieveError } from "../model/errors.js";
import { type GateRules, hasRules } from "../model/gate.js";
import { type JudgedMutant, type Runner, runnerSchema } from "../model/mutant.js";
import type { Scope } from "../model/run.js";
import { listed } from "../model/wording.js";
import { generatorKey } from "../mutmut/catalog.js";
import { isMutmut2 } from "../mutmut/command.js";
import { runMutmutItself } from "../mutmut/own-run.js";
import { pytestArguments } from "../project/project.js";
import {
  isWholeProject,
  parseShard,
  type Selector,
  selectorFor,
  unreadableFiles,
} from "../project/scope.js";
import { chooseTool, ensureTool, TESTED_VERSIONS } from "../project/tools.js";
import { readBaseline } from "../report/read.js";
import { checkRules, decideGate, gateResult, rulesFor, rulesInput } from "./shared/gating.js";
import { recordVerdicts, takeMutants } from "./shared/mutmut-verdicts.js";
import { operation, projectInput } from "./shared/operation.js";
import { readResults } from "./shared/results.js";
import { type Session, withSession } from "./shared/session.js";
import { resolveSince } from "./shared/since.js";
import {
  baselineDuring,
  commit,
  generate,
  judge,
  noSources,
  type Request,
  readCatalog,
  recordIdleRun,
  setupOf,
} from "./shared/stages.js";
import { concludeRun, summarySchema } from "./shared/summary.js";
import { ensureRanks, listSurvivors, survivorSchema } from "./shared/survivor-list.js";

const FIRST_SURVIVORS = 5;
const GATE_SURVIVORS = 10;

export const runInput = projectInput.extend({
  targets: z
    .array(z.string().min(1))
    .default([])
    .describe("Paths, dotted modules, functions or mutant patterns."),
  jobs: z.int().min(1).max(1024).optional(),
  runner: runnerSchema.optional(),
  skipFailing: z.boolean().optional(),
  pytestArgs: z.array(z.string()).default([]),
  since: z
    .string()
    .regex(/^[^\0]+$/, "expected a branch, tag or commit")
    .optional()
    .describe("Judge only what has changed since the merge base with this git ref."),
  shard: z.string().optional().describe("One of N equal parts, as I/N."),
  gate: z.boolean().default(true).describe("Apply the gate's rules, if there are any."),
  ...rulesInput.shape,
});
type Input = z.output<typeof runInput>;
export type RunInput = z.input<typeof runInput>;

export const runResult = summarySchema.extend({
  judged: z.number().describe("Mutants judged by this run. The other verdicts still held."),
  seconds: z.number(),
  survivors: z.array(survivorSchema).describe("The first few, most material first."),
  gate: gateResult.optional().describe("Present when the gate has rules."),
});
export type RunResult = z.infer<typeof runResult>;

async function scopeFor(session: Session, input: Input): Promise<Scope> {
  const { targets, since, shard } = input;
  const { baseline } = rulesFor(session.project, input);
  return {
    targets,
    shard: shard === undefined ? undefined : parseShard(shard),
    since: since === undefined ? undefined : await resolveSince(session, since, baseline),
  };
}

async function requestFor(session: Session, input: Input): Promise<Request> {
  const { project, chosenPython, context } = session;
  const { interpreter, settings, mutmutSettings } = project;
  const runner =
    input.runner ??
    settings.runner ??
    (isMutmut2(interpreter.packages.get("mutmut")) ? "mutmut" : "fast");
  if (runner === "mutmut" && input.shard !== undefined) {
    throw new MutsieveError(
      "mutmut's own runner judges whole files, so it cannot run a shard.",
      "Use --runner fast or --runner fresh with --shard.",
    );
  }
  if (runner !== "mutmut" && mutmutSettings.unapplied.length > 0) {
    context.onNotice?.(
      `Only \`--runner mutmut\` applies mutmut's ${listed(mutmutSettings.unapplied)}.`,
    );
  }
  return {
    startedAt: new Date().toISOString(),
    scope: await scopeFor(session, input),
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
  if (!last || !baseline) return false;
  if (relevantChanges(last.snapshot, project, baseline.suite.touched).length > 0) return false;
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
  if (request.scope.since) {
    // The mutants come first here, since with none the tests need not run.
    await generate(session, catalog, files, session.jobs(jobs), false);
    const allShards = selectorFor(session.project, { ...request.scope, shard: undefined });
    const isIdle = allShards.mutants(catalog.mutantsOf(files)).length === 0;
    if (isIdle && unreadableFiles(selector, catalog.notMutated).length === 0) {
      recordIdleRun(session, request);
      return 0;
    }
  }
  return session.withPool(
    { jobs, mayFork: request.runner === "fast", pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await baselineDuring(
        generate(session, catalog, files, pool.jobs, false),
        pool,
        request,
      );
      commit(session, catalog, baseline, request);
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
        commit(session, catalog, baseline, request);
        recordVerdicts(store, results);
      });
      return [...results.values()].flat().length;
    },
  );
}

/** The gate's rules, if this run is to be gated. They are checked before any time is spent. */
function gateRules({ project }: Session, input: Input): GateRules | undefined {
  const rules = rulesFor(project, input);
  if (input.shard !== undefined && (input.minScore ?? input.maxMaterialSurvivors) !== undefined) {
    throw new MutsieveError(
      "One shard cannot be gated.",
      "Run the shards without a limit, `mutsieve merge` their reports, then run `mutsieve gate`.",
    );
  }
  if (!input.gate || input.shard !== undefined) return undefined;
  checkRules(project, rules);
  if (rules.baseline !== undefined) readBaseline(rules.baseline);
  return hasRules(rules) ? rules : undefined;
}

async function judgeScope(session: Session, request: Request, jobs?: number): Promise<number> {
  const selector = selectorFor(session.project, request.scope);
  const { since, targets } = request.scope;
  // Only the sources can tell whether a target is mistyped.
  if (since && targets.length === 0 && !session.project.layout.sources.some(selector.hasFile)) {
    if (session.project.layout.sources.length === 0) throw noSources(session.project);
    recordIdleRun(session, request);
    return 0;
  }
  const judgeAll = request.runner === "mutmut" ? leaveToMutmut : judgeWithPytest;
  return judgeAll(session, request, selector, jobs);
}

/** Mutation-tests a project, or part of it. Verdicts that no change can have altered are reused. */
export const run = operation(runInput, (input, context): Promise<RunResult> => {
  const started = performance.now();
  return withSession(input, context, async (session) => {
    const rules = gateRules(session, input);
    const judged = await judgeScope(session, await requestFor(session, input), input.jobs);
    const results = readResults(session);
    const summary = concludeRun(results);
    const mutants = results.mutants.filter(({ inScope }) => inScope);
    await ensureRanks({ ...results, mutants }, context);
    const { survivors } = listSurvivors(results, mutants, { offset: 0, limit: FIRST_SURVIVORS, grouped: true });
    const gate = rules && decideGate(results, rules, { offset: 0, limit: GATE_SURVIVORS });
    return { ...summary, judged, seconds: (performance.now() - started) / 1000, survivors, gate };
  });
});
