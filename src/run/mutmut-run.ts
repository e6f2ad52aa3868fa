import { withPool } from "../judge/execute/pool.js";
import { readSavedMutants, SAVED_FILE } from "../mutants/custom/saved-file.js";
import { recordVerdicts, takeMutants } from "../mutants/mutmut/import.js";
import { runMutmutItself } from "../mutants/mutmut/own-run.js";
import { searchArguments } from "../project/project.js";
import type { Selector } from "../project/scope.js";
import { requireSingleTests } from "../project/test-command.js";
import type { Session } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import { readCatalog } from "./generation.js";
import type { Request } from "./request.js";
import { commit, prepareBaseline } from "./stages.js";

/** `--runner mutmut`. Returns how many mutants it judged. */
export async function leaveToMutmut(
  session: Session,
  request: Request,
  selector: Selector,
  jobs?: number,
): Promise<number> {
  const { project, store, context } = session;
  const { tests } = project.layout;
  requireSingleTests(tests, "mutmut's own runner");
  if (tests.driver === "unittest")
    context.onNotice?.(
      "mutmut's own runner runs the tests with pytest, not the project's command.",
    );
  if (readSavedMutants(project.root).length > 0)
    context.onNotice?.(`mutmut's own runner leaves out the mutants in ${SAVED_FILE}.`);
  const mutmut = await ensureTool(project.interpreter, "mutmut", context);
  const workspace = await session.workspace([mutmut]);
  const catalog = await readCatalog(session);
  const files = selector.files(catalog.files);
  const options = { jobs, mayFork: false, pytestArgs: request.pytestArgs };
  return withPool(session, options, async (pool) => {
    const baselines = await prepareBaseline(session, pool, request, {
      files: files.map(({ path }) => path),
      mayReuse: false,
    });
    const leftOut = [...pool.skip].map(
      (test) => `--${test.includes("::") ? "deselect" : "ignore"}=${test}`,
    );
    const pytestArguments = [...searchArguments(project, request.pytestArgs), ...leftOut];
    workspace.copy().allow(pool.allowance);
    const results = await runMutmutItself(
      { workspace, mutmut, files, pytestArguments, jobs: pool.jobs },
      context,
    );
    takeMutants(catalog, results);
    store.transaction(() => {
      commit(session, catalog, baselines, request);
      recordVerdicts(store, results);
    });
    return [...results.values()].flat().length;
  });
}
