import { z } from "zod";
import type { Rerun } from "../gate/base-kills.js";
import {
  checkOperators,
  checkRules,
  decideGate,
  gateResult,
  refusePartial,
  rulesFor,
  rulesInput,
} from "../gate/gate.js";
import { resolveSince } from "../gate/since.js";
import type { Context } from "../model/context.js";
import { parseDuration } from "../model/duration.js";
import { MutsieveError } from "../model/errors.js";
import { type GateRules, hasRules } from "../model/gate.js";
import { type Runner, runnerSchema } from "../model/mutant.js";
import { operation, projectInput } from "../model/operation.js";
import {
  type OperatorSet,
  operatorsInput,
  operatorsText,
  parseOperators,
} from "../model/operators.js";
import { profileSchema } from "../model/profile.js";
import type { Scope } from "../model/run.js";
import { isMutmut2 } from "../mutants/mutmut/command.js";
import { settingsNotices } from "../project/mutmut-settings.js";
import { type ProjectFiles, readProjectFiles } from "../project/project.js";
import { parseShard } from "../project/scope.js";
import { readBaselineFor } from "../report/read.js";
import { readResults } from "../results/results.js";
import { concludeRun, summarySchema } from "../results/summary.js";
import { ensureRanks, listSurvivors, survivorSchema } from "../results/survivor-list.js";
import type { Request } from "../run/request.js";
import { judgeScope } from "../run/run.js";
import { TimeLimit } from "../run/time-limit.js";
import { checkTypes } from "../run/type-check.js";
import { type Session, withSession } from "../workspace/session.js";
import { chooseTool, TESTED_VERSIONS } from "../workspace/tools.js";

const FIRST_SURVIVORS = 5;
const GATE_SURVIVORS = 10;

export const runInput = projectInput.extend({
  targets: z
    .array(z.string().min(1))
    .default([])
    .describe("Paths, dotted modules, functions or mutant patterns."),
  jobs: z.int().min(1).max(1024).optional(),
  runner: runnerSchema.optional(),
  operators: operatorsInput.optional(),
  skipFailing: z.boolean().optional(),
  pytestArgs: z.array(z.string()).default([]),
  disposable: z
    .array(z.string())
    .default([])
    .describe("Servers (`host:port`) and outside paths that mutants may change."),
  since: z
    .string()
    .regex(/^[^\0]+$/, "expected a branch, tag or commit")
    .optional()
    .describe("Judge only what has changed since the merge base with this git ref."),
  shard: z.string().optional().describe("One of N equal parts, as I/N."),
  maxTime: z
    .union([z.number().positive(), z.string()])
    .optional()
    .describe(
      "Stop after so many seconds, or a time such as 5m. Changed and material mutants go first.",
    ),
  sample: z.int().min(1).optional().describe("Judge only so many mutants, drawn at random."),
  seed: z.int().min(0).optional().describe("Chooses the sample. Default: 0."),
  profile: z.boolean().optional().describe("Say where the time went."),
  gate: z.boolean().default(true).describe("Apply the gate's rules, if there are any."),
  ...rulesInput.shape,
});
type Input = z.output<typeof runInput>;
export type RunInput = z.input<typeof runInput>;

export const runResult = summarySchema.extend({
  judged: z.number().describe("Mutants judged by this run. The other verdicts still held."),
  seconds: z.number(),
  profile: profileSchema.optional(),
  survivors: z.array(survivorSchema).describe("The first few, most material first."),
  gate: gateResult.optional().describe("Present when the gate has rules."),
});
export type RunResult = z.infer<typeof runResult>;

function operatorsFor({ settings }: ProjectFiles, input: Input): OperatorSet {
  return parseOperators(input.operators ?? settings.operators);
}

export function secondsFor({ maxTime }: Pick<Input, "maxTime">): number | undefined {
  return typeof maxTime === "string" ? parseDuration(maxTime) : maxTime;
}

function sampleFor({ sample, seed, shard }: Input): Scope["sample"] {
  if (sample === undefined && seed !== undefined)
    throw new MutsieveError("--seed chooses a sample.", "Give --sample N too, or leave it out.");
  if (sample !== undefined && shard !== undefined)
    throw new MutsieveError(
      "A sample cannot be sharded.",
      "Give only one of --sample and --shard.",
    );
  return sample === undefined ? undefined : { size: sample, seed: seed ?? 0 };
}

/** How to repeat this run at the merge base. One that may be cut short has no time for that. */
function rerunFor({ project }: Session, input: Input, runner: Runner): Rerun | undefined {
  if ((input.maxTime ?? input.sample) !== undefined) return undefined;
  const operators = operatorsFor(project, input);
  const whole = {
    ...{ jobs: input.jobs, runner, operators: operatorsText(operators) },
    ...{ python: project.interpreter.executable, disposable: input.disposable, gate: false },
  };
  return {
    operators,
    pytestArgs: input.pytestArgs,
    run: (more, context) => run({ ...whole, ...more }, context),
  };
}

async function scopeFor(session: Session, input: Input, runner: Runner): Promise<Scope> {
  const { targets, since, shard } = input;
  const { baseline } = rulesFor(session.project, input, since !== undefined);
  return {
    targets,
    operators: operatorsFor(session.project, input),
    shard: shard === undefined ? undefined : parseShard(shard),
    sample: sampleFor(input),
    since:
      since === undefined
        ? undefined
        : await resolveSince(session, since, baseline, rerunFor(session, input, runner)),
  };
}

async function requestFor(session: Session, input: Input): Promise<Request> {
  const { project, chosenPython, context } = session;
  const { interpreter, settings, mutmutSettings } = project;
  const hasMutmut2 = isMutmut2(interpreter.packages.get("mutmut"));
  const operators = operatorsFor(project, input);
  const mayBePartial = (input.maxTime ?? input.sample) !== undefined;
  const usual = hasMutmut2 && !operators && !mayBePartial ? "mutmut" : "fast";
  const runner = input.runner ?? settings.runner ?? usual;
  if (runner === "mutmut" && operators) {
    throw new MutsieveError(
      "mutmut's own runner judges only mutmut's own mutants.",
      "Use --runner fast or --runner fresh with other operators, or give --operators mutmut.",
    );
  }
  if (runner === "mutmut" && (mayBePartial || input.shard !== undefined)) {
    throw new MutsieveError(
      "mutmut's own runner judges whole files, so it cannot run a shard, a sample or to a time limit.",
      "Use --runner fast or --runner fresh with --shard, --sample and --max-time.",
    );
  }
  for (const notice of settingsNotices(mutmutSettings, runner, hasMutmut2))
    context.onNotice?.(notice);
  return {
    startedAt: new Date().toISOString(),
    scope: await scopeFor(session, input, runner),
    runner,
    mutmutVersion: chooseTool(
      interpreter,
      "mutmut",
      runner === "mutmut" ? undefined : TESTED_VERSIONS.mutmut,
    ).version,
    python: chosenPython,
    pytestArgs: input.pytestArgs,
    disposable: input.disposable,
    skipFailing: input.skipFailing ?? settings.skip_failing ?? false,
    maxSeconds: secondsFor(input),
  };
}

/** The gate's rules, if this run is to be gated. They are checked before any time is spent. */
function gateRules({ project }: Session, input: Input): GateRules | undefined {
  const rules = rulesFor(project, input, input.since !== undefined);
  if (
    input.shard !== undefined &&
    (input.minScore ??
      input.maxMaterialSurvivors ??
      input.maxTimeouts ??
      input.failOnUnchecked ??
      input.refuseLostKills) !== undefined
  ) {
    throw new MutsieveError(
      "One shard cannot be gated.",
      "Run the shards without a limit, `mutsieve merge` their reports, then run `mutsieve gate`.",
    );
  }
  if (!input.gate || input.shard !== undefined) return undefined;
  checkRules(project, rules);
  const operators = operatorsFor(project, input);
  checkOperators(project, operators);
  if (rules.baseline !== undefined) readBaselineFor(rules.baseline, operators);
  return hasRules(rules) ? rules : undefined;
}

async function conclude(
  { project, store }: Session,
  judged: number,
  rules: GateRules | undefined,
  context: Context,
): Promise<Omit<RunResult, "seconds">> {
  // The verdicts are of the files as they were copied, and a file may have been saved since.
  const current = judged > 0 ? readProjectFiles(project.root) : {};
  const results = readResults({ store, project: { ...project, ...current } });
  const summary = concludeRun(results);
  const mutants = results.mutants.filter(({ inScope }) => inScope);
  await ensureRanks({ ...results, mutants }, context);
  const { survivors } = listSurvivors(results, mutants, {
    offset: 0,
    limit: FIRST_SURVIVORS,
    grouped: true,
  });
  const page = { offset: 0, limit: GATE_SURVIVORS };
  const gate =
    rules && (summary.partial ? refusePartial(summary) : decideGate(results, rules, page));
  return { ...summary, judged, survivors, gate };
}

/** Mutation-tests a project, or part of it. Verdicts that no change can have altered are reused. */
export const run = operation(runInput, (input, context): Promise<RunResult> => {
  const [started, seconds] = [performance.now(), secondsFor(input)];
  const limit = seconds === undefined ? undefined : new TimeLimit(seconds, context);
  return withSession(input, limit?.context ?? context, async (session) => {
    const rules = gateRules(session, input);
    const request = await requestFor(session, input);
    const judged = await judgeScope(session, request, { jobs: input.jobs, limit });
    await checkTypes(session, request.runner, { jobs: input.jobs, limit });
    const result = await session.profile.stage("Ranking the survivors", () =>
      conclude(session, judged, rules, context),
    );
    const tests = () => session.store.baseline.read()?.suite.tests ?? [];
    const profile = input.profile ? session.profile.result(tests()) : undefined;
    return { ...result, profile, seconds: (performance.now() - started) / 1000 };
  }).catch((error) => {
    throw limit?.hasCaused(error) ? limit.tooShort() : error;
  });
});
