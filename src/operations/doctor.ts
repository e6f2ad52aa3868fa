import { z } from "zod";
import { runGreen } from "../judge/green-run.js";
import { proveChildImports, proveTestImports } from "../judge/imports-proof.js";
import { withPool } from "../judge/pool.js";
import { explained, MutsieveError, throwIfAborted } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { listed, plural } from "../model/wording.js";
import { isMutmut2 } from "../mutants/mutmut/command.js";
import { modelCheck } from "../provider/check.js";
import { modelInput } from "../provider/settings.js";
import { readCatalog } from "../run/generation.js";
import { type Session, withSession } from "../workspace/session.js";
import { chooseTool, type ToolName } from "../workspace/tools.js";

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

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });

function toolCheck({ project }: Session, name: ToolName): Check {
  const { version, folder } = chooseTool(project.interpreter, name);
  if (name === "mutmut" && isMutmut2(version)) {
    return {
      name,
      status: "warning",
      detail: `${version} in the environment, so mutmut itself decides the verdicts`,
      fix: "Pass `--runner fast` for plain pytest's verdicts, much sooner.",
    };
  }
  return ok(
    name,
    folder
      ? `not in the environment; mutsieve uses ${version} from its own cache`
      : `${version} in the environment`,
  );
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
      checks.push(toolCheck(session, "mutmut"), toolCheck(session, "pytest"));
      await attempt("sources", () => sourceChecks(session));
      await attempt("tests", () => testChecks(session));
      return [];
    }),
  );
  checks.push({ name: "model", ...(await modelCheck(input, context)) });
  return { ok: checks.every(({ status }) => status !== "problem"), checks };
});
