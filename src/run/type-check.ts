// The stage after the judging: mutmut's `type_check_command`, for the mutants that the tests miss.
import { groupBy, halves } from "../model/collections.js";
import { digest } from "../model/digest.js";
import { MutsieveError } from "../model/errors.js";
import { isSurvivor, type Mutant, type Runner } from "../model/mutant.js";
import { applyPatches } from "../model/patch.js";
import { plural, quotedTail, shortened } from "../model/wording.js";
import { encodeSource } from "../project/outlines.js";
import type { Project } from "../project/project.js";
import { type TypeChecks, typeChecksIn } from "../results/type-errors.js";
import { Sources } from "../store/sources.js";
import type { Session } from "../workspace/session.js";
import type { WorkingCopy } from "../workspace/working-copy.js";
import type { TimeLimit } from "./time-limit.js";
import { runTypeChecker, type TypeProblem } from "./type-checker.js";

/** Code, stubs, and the files that the checkers take settings from. */
const CHECKED_FILE = /\.(pyi?|toml|ini|cfg)$|(^|\/)(py\.typed|[^/]*(pyright|baseline)[^/]*\.json)$/;
const LONGEST_ERROR = 300;

/** Any edit can change a type anywhere, so every answer depends on all of this. */
function stateOf({ mutmutSettings, interpreter, snapshot }: Project): string {
  const command = mutmutSettings.typeCheckCommand;
  const isNamed = (path: string) => command.some((word) => word.endsWith(path));
  const files = Object.entries(snapshot).filter(
    ([path]) => CHECKED_FILE.test(path) || isNamed(path),
  );
  return digest(command, interpreter.version, [...interpreter.packages].sort(), files);
}

/** Groups with at most one mutant of each function, and no two on one line. */
function groupsOf(mutants: Mutant[]): Mutant[][] {
  const groups: Mutant[][] = [];
  for (const inFile of groupBy(mutants, ({ file }) => file).values()) {
    const own: Mutant[][] = [];
    for (const mutant of inFile) {
      const clashes = (other: Mutant) =>
        other.function === mutant.function ||
        (other.line <= mutant.endLine && mutant.line <= other.endLine);
      const group = own.find((each) => !each.some(clashes));
      if (group) group.push(mutant);
      else own.push([mutant]);
    }
    for (const [index, group] of own.entries())
      groups[index] = [...(groups[index] ?? []), ...group];
  }
  return groups;
}

/** The problems that the project does not have already. A mutant can move lines, so they do not count. */
function added(problems: TypeProblem[], usual: TypeProblem[]): TypeProblem[] {
  const keyOf = ({ file, message }: TypeProblem) => `${file} ${message.replace(/line \d+/g, "")}`;
  const left = groupBy(usual, keyOf);
  return problems.filter((problem) => !left.get(keyOf(problem))?.pop());
}

function nearest(group: Mutant[], { file, line }: TypeProblem): Mutant[] {
  const distance = (mutant: Mutant) => Math.abs(mutant.line - line);
  return group
    .filter((mutant) => mutant.file === file)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, 1);
}

/** A check takes seconds, so mutants pass in groups. A mutant is rejected only in a check of its own. */
class TypeCheck {
  private readonly sources: Sources;
  private usual: TypeProblem[] = [];

  constructor(
    private readonly session: Session,
    private readonly record: (mutant: Mutant, error?: string) => void,
  ) {
    this.sources = new Sources(session.store.sources);
  }

  async run(mutants: Mutant[], jobs: number): Promise<void> {
    const workspace = await this.session.workspace();
    const copies = Array.from({ length: Math.min(jobs, mutants.length) }, (_, index) =>
      workspace.copy(index),
    );
    // The last mutant or its tests may have left something.
    for (const copy of copies) copy.restore();
    this.usual = await this.problemsWithNoMutant(workspace.copy());
    for (let queue = groupsOf(mutants); queue.length > 0; ) {
      const next: Mutant[][] = [];
      const workers = copies.map(async (copy) => {
        for (let group = queue.pop(); group; group = queue.pop())
          next.push(...(await this.check(copy, group)));
      });
      for (const outcome of await Promise.allSettled(workers))
        if (outcome.status === "rejected") throw outcome.reason;
      queue = next;
    }
  }

  private async problemsWithNoMutant(copy: WorkingCopy): Promise<TypeProblem[]> {
    const { project, context } = this.session;
    const { problems, code, output } = await runTypeChecker(project, copy.root, context);
    if (problems) return problems;
    throw new MutsieveError(
      `mutmut's type_check_command gave no report with no mutant, and exited with ${code}:\n${quotedTail(output, 8)}`,
      'Install the checker in the project\'s environment, and have it print JSON: ["mypy", "src", "--output", "json"], ["pyright", "--outputjson"], ["pyrefly", "check", "--output-format=json"] or ["ty", "check", "--output-format=gitlab"]. The verdicts of the tests are kept.',
    );
  }

  /** Records what one check shows, and returns the groups that need another. */
  private async check(copy: WorkingCopy, group: Mutant[]): Promise<Mutant[][]> {
    const problems = await this.newProblems(copy, group);
    if (problems?.length === 0 || group.length === 1) {
      // A checker that crashes on a mutant has not rejected it.
      const error = problems?.[0]?.message.split("\n")[0];
      for (const mutant of group) this.record(mutant, error && shortened(error, LONGEST_ERROR));
      return [];
    }
    const suspects = new Set(problems?.flatMap((problem) => nearest(group, problem)));
    if (suspects.size === 0) return halves(group);
    const rest = group.filter((mutant) => !suspects.has(mutant));
    return [rest, ...[...suspects].map((mutant) => [mutant])].filter((each) => each.length > 0);
  }

  private async newProblems(copy: WorkingCopy, group: Mutant[]) {
    const { project, context } = this.session;
    const byFile = groupBy(group, ({ file }) => file);
    try {
      for (const [path, inFile] of byFile) {
        const { text, outline } = this.sources.get(path);
        const bytes = encodeSource(applyPatches(text, inFile), outline.encoding);
        if (!bytes) return undefined;
        copy.write(path, bytes);
      }
      const { problems } = await runTypeChecker(project, copy.root, context);
      return problems && added(problems, this.usual);
    } finally {
      for (const path of byFile.keys()) copy.restoreFile(path);
    }
  }
}

/** Checks the run's survivors that have no answer for the project as it is now. */
export async function checkTypes(
  session: Session,
  runner: Runner,
  { jobs, limit }: { jobs?: number; limit?: TimeLimit },
): Promise<void> {
  const { project, store, context } = session;
  const stored = typeChecksIn(store);
  // mutmut's own runner has applied the setting itself.
  if (project.mutmutSettings.typeCheckCommand.length === 0 || runner === "mutmut")
    return stored.remove();
  const [state, all, earlier] = [
    stateOf(project),
    store.mutants.all(),
    stored.read()?.mutants ?? {},
  ];
  const checks: TypeChecks = { state, mutants: {} };
  for (const { fingerprint } of all)
    if (earlier[fingerprint]) checks.mutants[fingerprint] = earlier[fingerprint];
  const open = all.filter(
    ({ inScope, status, verdict, fingerprint }) =>
      inScope && isSurvivor(status) && !verdict?.stale && earlier[fingerprint]?.state !== state,
  );
  let done = 0;
  const report = () => context.onProgress?.({ stage: "Checking types", done, total: open.length });
  const check = new TypeCheck(session, ({ fingerprint }, error) => {
    checks.mutants[fingerprint] = { state, error };
    done++;
    report();
  });
  try {
    if (open.length === 0) return;
    report();
    await check.run(open, session.jobs(jobs));
  } catch (error) {
    if (!limit?.hasCaused(error)) throw error;
    context.onNotice?.(
      `The time ran out before the type checker had seen ${plural(open.length - done, "survivor")}.`,
    );
  } finally {
    stored.write(checks);
  }
}
