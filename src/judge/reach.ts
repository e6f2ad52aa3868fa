import { unique } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { type FunctionOutline, functionAt, type SourceFile } from "../model/outline.js";
import type { FileUse, Suite, Test } from "../model/suite.js";

/** How a mutant can come to the tests' notice. */
export interface Reach {
  /** When its code first runs. */
  moment: "never" | "test" | "import" | "exit";
  /** The tests that run its statement. */
  covering: Test[];
  /** Those, and the tests that may notice it in another way, in the suite's order. */
  tests: Test[];
  /** Tests that do not run it can be affected through what it leaves behind. */
  isShared: boolean;
  /** Which tests run it depends on their order, so only the real order tells. */
  isOrderSensitive: boolean;
  /** It changes a default value. */
  inSignature: boolean;
}

type Span = [first: number, last: number];

/** These change how a function is compiled, whether or not their own line runs. */
const CHANGES_THE_FUNCTION = /\byield\b|:=/;

function spanOf(mutant: Mutant, owner: FunctionOutline, removed: string): Span {
  const touched = owner.statements.filter(
    ([first, last]) => first <= mutant.endLine && mutant.line <= last,
  );
  if (touched.length === 0 || mutant.line <= owner.defLine || CHANGES_THE_FUNCTION.test(removed))
    return [owner.firstLine, owner.endLine];
  return [
    Math.min(...touched.map(([, , from]) => from)),
    Math.max(...touched.map(([, last]) => last)),
  ];
}

/** Answers which tests reach a mutant, from what the baseline recorded. */
export class Coverage {
  private readonly uses = new Map<string, FileUse>();
  private readonly opaque: number[];

  constructor(
    readonly suite: Suite,
    private readonly load: (path: string) => FileUse,
  ) {
    this.opaque = suite.tests.flatMap(({ opaque }, index) => (opaque ? [index] : []));
  }

  use(path: string): FileUse {
    const use = this.uses.get(path) ?? this.load(path);
    this.uses.set(path, use);
    return use;
  }

  private testsAt(indexes: number[]): Test[] {
    return unique(indexes)
      .sort((a, b) => a - b)
      .flatMap((index) => this.suite.tests[index] ?? []);
  }

  private runners(path: string, [first, last]: Span): number[] {
    const { lines } = this.use(path);
    return Array.from(
      { length: last - first + 1 },
      (_, offset) => lines[first + offset] ?? [],
    ).flat();
  }

  /** The tests that run any line of a function. */
  testsOf(path: string, { firstLine, endLine }: FunctionOutline): Test[] {
    return this.testsAt(this.runners(path, [firstLine, endLine]));
  }

  /** The tests that read a file as text, or could not be traced. */
  watchersOf(path: string): Test[] {
    return this.testsAt([...this.use(path).readers, ...this.opaque]);
  }

  reach(mutant: Mutant, source: SourceFile): Reach {
    const owner = functionAt(source.outline, mutant.line);
    const everywhere = {
      moment: "import",
      covering: [],
      tests: this.suite.tests,
      isShared: true,
      isOrderSensitive: false,
      inSignature: false,
    } satisfies Reach;
    // Module-level code, decorators and docstrings take effect at import.
    if (!owner || mutant.line < owner.defLine) return everywhere;
    if (mutant.line >= owner.bodyLine && mutant.line <= (owner.docstringEndLine ?? 0))
      return everywhere;
    const use = this.use(mutant.file);
    const span = spanOf(mutant, owner, source.text.slice(mutant.start, mutant.end));
    const hits = (lines: number[]) => lines.some((line) => span[0] <= line && line <= span[1]);
    const runners = this.runners(mutant.file, span);
    const inSignature = mutant.line < owner.bodyLine || mutant.line === owner.defLine;
    const isReadAtImport =
      use.bytecodeRead.includes(owner.firstLine) ||
      (inSignature && use.signaturesRead.includes(owner.firstLine));
    // A compiler such as numba reads a function's bytecode, and then never runs its lines.
    const isCompiledAway =
      isReadAtImport &&
      (inSignature || this.runners(mutant.file, [owner.firstLine, owner.endLine]).length === 0);
    const isOrderSensitive = hits(use.orderSensitive);
    const inTests = runners.length > 0 || isOrderSensitive ? "test" : "never";
    return {
      moment: hits(use.atExit) ? "exit" : hits(use.atImport) || isCompiledAway ? "import" : inTests,
      covering: this.testsAt(runners),
      tests: this.testsAt([
        ...runners,
        ...(use.inspectors[owner.firstLine] ?? []),
        ...use.readers,
        ...this.opaque,
      ]),
      isShared: hits(use.shared),
      isOrderSensitive,
      inSignature,
    };
  }
}
