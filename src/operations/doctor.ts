import { z } from "zod";
import { runGreen } from "../judge/baseline/green-run.js";
import { proveChildImports, proveTestImports } from "../judge/baseline/imports-proof.js";
import { withPool } from "../judge/execute/pool.js";
import { explained, MutsieveError, throwIfAborted } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { shellLine } from "../model/shell.js";
import { listed, plural } from "../model/wording.js";
import { isMutmut2 } from "../mutants/mutmut/command.js";
import { modelCheck } from "../provider/check.js";
import { modelInput } from "../provider/settings.js";
import { readCatalog } from "../run/generation.js";
import { type Session, withSession } from "../workspace/session.js";
import {
  isWhole,
  prepareTool,
  TOOL_NAMES,
  type ToolName,
  toolForRuns,
} from "../workspace/tools.js";

export const doctorInput = projectInput.extend(modelInput);
export type DoctorInput = z.input<typeof doctorInput>;

const checkSchema = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "problem"]),
  detail: z.string(),
  fix: z.string().optional(),
});
type Check = z.infer<typeof checkSchema>;

export const doctorResult = z.object({ ok: z.boolean(), checks: z.array(checkSchema) });
export type DoctorResult = z.infer<typeof doctorResult>;

const RUN_TOOLS: ToolName[] = ["mutmut", "pytest"];

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });

/** A tool that every run needs is installed now, as only that shows that a run can have it. */
async function toolChecks({ project, context }: Session, name: ToolName): Promise<Check[]> {
  const own = project.interpreter.packages.get(name);
  if (name === "mutmut" && own !== undefined && isMutmut2(own)) {
    const detail = `${own} in the environment, so mutmut itself decides the verdicts`;
    const fix = "Pass `--runner fast` for the test command's own verdicts, much sooner.";
    return [{ name, status: "warning", detail, fix }];
  }
  const { version, source } = await prepareTool(project.interpreter, name, context);
  const details = {
    environment: `${version} in the environment`,
    cache: `not in the environment; mutsieve uses ${version} from its own cache`,
    installed: `not in the environment; mutsieve has just installed ${version} in its own cache`,
  };
  return [ok(name, details[source])];
}

function otherToolsCheck({ project }: Session): Check {
  const absent = TOOL_NAMES.filter(
    (name) => !RUN_TOOLS.includes(name) && !isWhole(name, toolForRuns(project.interpreter, name)),
  );
  return ok(
    "tools",
    absent.length === 0
      ? "the other tools are installed too"
      : `not installed yet: ${listed(absent)}. Each is fetched when needed, or now by \`mutsieve prepare\``,
  );
}

function commandCheck({ project }: Session): Check {
  const { driver, command, folder, reason } = project.layout.tests;
  const place = folder === "." ? "" : ` in ${folder}`;
  const cost = driver === "command" ? ". It is run whole, in a new process for each mutant" : "";
  return ok("command", `${shellLine(command)}${place}, since ${reason}${cost}`);
}

async function sourceChecks(session: Session): Promise<Check[]> {
  const { files, notMutated } = await readCatalog(session);
  const unreadable = notMutated.filter(({ line }) => line === undefined).slice(0, 10);
  return [
    ok(
      "sources",
      `${plural(files.length, "file")}: ${listed(
        files.map(({ path }) => path),
        12,
      )}`,
    ),
    ...unreadable.map(
      ({ file, reason }): Check => ({
        name: "sources",
        status: "warning",
        detail: `${file} is skipped: ${reason}`,
        fix: "Correct the file, or list it in exclude under [tool.mutsieve].",
      }),
    ),
  ];
}

function testChecks(session: Session): Promise<Check[]> {
  const { project, context } = session;
  return withPool(session, { jobs: 1, mayFork: false }, async (pool) => {
    const { copy } = pool.worker();
    await proveChildImports(project, copy, context);
    const { observation, outcome, flaky } = await runGreen(
      pool,
      project.settings.skip_failing ?? false,
      [],
    );
    proveTestImports(project, copy, observation.finished?.modules ?? {});
    const unreliable: Check = {
      name: "tests",
      status: "warning",
      detail: `flaky, so they decide nothing: ${listed(flaky)}`,
      fix: "Make them give the same outcome each time.",
    };
    return [
      ok(
        "tests",
        `${plural(observation.tests.length, "test")} run with no failure in ${outcome.seconds.toFixed(1)} s`,
      ),
      ...(flaky.length > 0 ? [unreliable] : []),
      ok("imports", "the tests and their child processes import the working copy"),
    ];
  });
}

/** Checks everything that a run needs, the tests included, and names the fix for each problem. */
export const doctor = operation(doctorInput, async (input, context): Promise<DoctorResult> => {
  const checks: Check[] = [];
  const attempt = async (name: string, check: () => Promise<Check[]>) => {
    try {
      const found = await check();
      checks.push(...found);
    } catch (thrown) {
      throwIfAborted(context.signal);
      const error = explained(thrown);
      if (!(error instanceof MutsieveError)) throw error;
      checks.push({ name, status: "problem", detail: error.problem, fix: error.fix });
    }
  };
  await attempt("set-up", () =>
    withSession(input, context, async (session) => {
      const { root, interpreter } = session.project;
      checks.push(
        ok("project", root),
        ok("python", `${interpreter.version} at ${interpreter.executable} (${interpreter.origin})`),
      );
      for (const name of RUN_TOOLS) await attempt(name, () => toolChecks(session, name));
      checks.push(otherToolsCheck(session));
      // The other checks would only repeat the failure to install pytest.
      if (checks.some(({ name, status }) => name === "pytest" && status === "problem")) return [];
      await attempt("sources", () => sourceChecks(session));
      checks.push(commandCheck(session));
      await attempt("tests", () => testChecks(session));
      return [];
    }),
  );
  checks.push({ name: "model", ...(await modelCheck(input, context)) });
  return { ok: checks.every(({ status }) => status !== "problem"), checks };
});
