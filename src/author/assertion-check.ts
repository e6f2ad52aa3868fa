import type { Context } from "../model/context.js";
import type { SourceFile } from "../model/outline.js";
import { applyPatch, type Patch } from "../model/patch.js";
import { SourceText } from "../model/source-text.js";
import { isInFile, type Passed, type Screened, textsOf } from "../new-tests/prover.js";
import type { TestRunner } from "../new-tests/test-run.js";
import type { AnalyzedFunction } from "../project/analysis.js";
import { encodeSource } from "../project/outlines.js";

/** A test that has met this many of mutmut's mutants, and noticed none, is given up. */
const MOST_MUTANTS_FOR_A_TEST = 25;
/** How pytest and unittest show a failed `assert`, assertion method or `pytest.raises`. */
const FAILED_ASSERTION = /^(E +(assert|AssertionError|Failed)|AssertionError)\b/m;
/** The file of each frame, in pytest's and in Python's own tracebacks. */
const FRAME_FILE = /^\S.*(?=:\d+: in )|(?<=^ {2}File ").*(?=", line )/gm;
const ASSERTS_NOTHING =
  "It asserts nothing about the code under test: no mutant of that code fails an assertion of it.";

/** A change to some lines of the file. */
type Change = Patch & { line: number; endLine: number };

/** mutmut leaves some functions alone, and some assertions hold for all its mutants. */
function sabotages(text: SourceText, functions: readonly AnalyzedFunction[]): Change[] {
  return ["distorted", "emptied"].flatMap((name) =>
    functions.map(({ line, endLine }) => {
      const start = text.lineStart(line);
      const margin = /^\s*/.exec(text.lines(line))?.[0];
      const decorator = `@__import__("_mutsieve.author.sabotage", fromlist="_").${name}`;
      return { start, end: start, replacement: margin + decorator + text.newline, line, endLine };
    }),
  );
}

/** Tells a test that checks something from one that only runs the code, by mutating that code. */
export class AssertionCheck {
  private mutants: Promise<Change[]> | undefined;

  constructor(
    private readonly runner: TestRunner,
    private readonly source: SourceFile,
    private readonly functions: readonly AnalyzedFunction[],
    private readonly makeMutants: () => Promise<Change[]>,
    private readonly context: Context,
  ) {}

  /** A crash does not count, as a mutant can crash a test that has no assertion. */
  async screen<C>(tests: Passed<C>[]): Promise<Screened<C>> {
    const files = textsOf(tests);
    const unproven = new Set(tests);
    const tryChanges = async (changes: Change[], most: number) => {
      const met = new Map(tests.map((test) => [test, 0]));
      for (const change of changes) {
        const reaching = [...unproven].filter(
          (test) => (met.get(test) ?? 0) < most && reaches(test, change),
        );
        if (reaching.length === 0) continue;
        const done = tests.length - unproven.size;
        this.context.onProgress?.({ stage: "Trying tests on mutants", done, total: tests.length });
        const failed = await this.failedAssertions(files, reaching, change);
        for (const test of reaching) {
          met.set(test, (met.get(test) ?? 0) + 1);
          if (failed.some((id) => isInFile(id, test.path))) unproven.delete(test);
        }
      }
    };
    await tryChanges(sabotages(new SourceText(this.source.text), this.functions), Infinity);
    if (unproven.size > 0) {
      this.mutants ??= this.makeMutants();
      await tryChanges(await this.mutants, MOST_MUTANTS_FOR_A_TEST);
    }
    return {
      passed: tests.filter((test) => !unproven.has(test)),
      refused: [...unproven].map(({ candidate }) => ({ candidate, reason: ASSERTS_NOTHING })),
    };
  }

  private async failedAssertions(
    files: Map<string, string>,
    tests: Passed<unknown>[],
    change: Change,
  ): Promise<string[]> {
    const { path, text, outline } = this.source;
    const bytes = encodeSource(applyPatch(text, change), outline.encoding);
    if (!bytes) return [];
    const only = tests.map((test) => test.path);
    const mutated = new Map([[path, bytes]]);
    const run = await this.runner.run({ files, only, mutated, fork: true, explain: true });
    // An `assert` in the code itself may fail too, and then its file is the traceback's last.
    const isInCode = (message: string) => message.match(FRAME_FILE)?.at(-1) === path;
    return run.failures
      .filter(({ message }) => FAILED_ASSERTION.test(message) && !isInCode(message))
      .map(({ test }) => test);
  }
}

function reaches({ executed }: Passed<unknown>, { line, endLine }: Change): boolean {
  return executed.lines.some((each) => line <= each && each <= endLine);
}
