import { changesToAssess } from "../judge/plan/changes.js";
import { needsJudging } from "../judge/plan/reuse.js";
import { covers, generatorKey } from "../mutants/generator.js";
import { isWholeProject, type Selector } from "../project/scope.js";
import type { Session } from "../workspace/session.js";
import { type Request, setupOf } from "./request.js";

/** Answers from the store, without starting Python, if nothing has changed and all is judged. */
export function reuseAll(session: Session, request: Request, selector: Selector): boolean {
  const { project, store } = session;
  const [last, baseline] = [store.run.read(), store.baseline.read()];
  if (!last || !baseline || baseline.suite.server || baseline.suite.databases) return false;
  if (changesToAssess(last.snapshot, project, baseline.suite.touched).size > 0) return false;
  if (baseline.setup !== setupOf(session, baseline.suite, request)) return false;
  const versions = store.sources.versions();
  const paths = [...versions.keys()];
  const needed = isWholeProject(request.scope)
    ? paths
    : selector
        .files(paths.flatMap((path) => store.sources.read(path) ?? []))
        .map(({ path }) => path);
  const generator = generatorKey(project, request.mutmutVersion, request.scope.operators);
  if (needed.some((path) => !covers(versions.get(path)?.generator, generator))) return false;
  const mutants = selector.mutants(store.mutants.all());
  if (mutants.some((mutant) => needsJudging(mutant, request.runner))) return false;
  store.transaction(() => {
    store.run.write({ ...request, notMutated: last.notMutated, snapshot: last.snapshot });
    store.mutants.setScope(mutants);
  });
  return true;
}
