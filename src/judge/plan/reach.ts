import { inOrder } from "../../model/collections.js";
import type { Mutant } from "../../model/mutant.js";
import { CUSTOM, operatorOf } from "../../model/operators.js";
import { type FunctionOutline, functionAt, type SourceFile } from "../../model/outline.js";
import { changedLines } from "../../model/patch.js";
import type { LineRange } from "../../model/run.js";
import { SourceText } from "../../model/source-text.js";
import { type FileUse, type Suite, type Test, unusedFile } from "../../model/suite.js";

/** How a mutant can come to the tests' notice. */
export interface Reach {
  /** When its code first runs. `child` is in a process that is started before its test. */
  moment: "never" | "test" | "import" | "exit" | "child";
  /** The tests that run its statement. */
  covering: Test[];
  /** The positions of those, and of the tests that inspect its function, in their order. */
  positions: number[];
  /** It runs in a fixture that several tests share. */
  isShared: boolean;
  /** The positions of the tests that read its file as text, or run a program that may. */
  readers: number[];
  /** Its file is read as text outside any test. */
  isReadAtImport: boolean;
}

/** These change how a function is compiled, whether or not their own line runs. */
const CHANGES_THE_FUNCTION = /\byield\b|:=/;

/** Of a function's header, mutmut changes only plain defaults, which can be swapped after import. */
function changesDefinition(
  mutant: Mutant,
  { defLine, bodyLine, endLine }: FunctionOutline,
): boolean {
  const isInBody = mutant.line >= Math.max(bodyLine, defLine + 1) && mutant.endLine <= endLine;
  return mutant.line < defLine || (!isInBody && operatorOf(mutant) !== "mutmut");
}

/** A user's patch may begin in a function, and add code that lies outside it. */
function leavesFunction(mutant: Mutant, { defLine }: FunctionOutline, text: string): boolean {
  if (operatorOf(mutant) !== CUSTOM) return false;
  const source = new SourceText(text);
  const depthOf = (line: string) => line.search(/\S/);
  const depths = changedLines(source, mutant).after.split("\n").map(depthOf);
  return depths.some((depth) => depth >= 0 && depth <= depthOf(source.lines(defLine)));
}

/** Whether a mutant leaves all as it was that happens when its function is defined. */
export function isInFunction(mutant: Mutant, owner: FunctionOutline, text: string): boolean {
  const isDocstring = mutant.line >= owner.bodyLine && mutant.line <= (owner.docstringEndLine ?? 0);
  return !(changesDefinition(mutant, owner) || leavesFunction(mutant, owner, text) || isDocstring);
}

/** The lines whose running means that a mutant's code ran. */
export function spanOf(mutant: Mutant, owner: FunctionOutline, text: string): LineRange {
  const touched = owner.statements.filter(
    ([first, last]) => first <= mutant.endLine && mutant.line <= last,
  );
  const removed = text.slice(mutant.start, mutant.end);
  // A user's patch can move lines to another block, or make a name local.
  const changesAll = operatorOf(mutant) === CUSTOM || CHANGES_THE_FUNCTION.test(removed);
  if (touched.length === 0 || mutant.line <= owner.defLine || changesAll)
    return [owner.firstLine, owner.endLine];
  return [
    Math.min(...touched.map(([, , from]) => from)),
    Math.max(...touched.map(([, last]) => last)),
  ];
}

/** The positions of the tests that run any of some lines, in their order. */
export function runnersOf({ lines }: FileUse, [first, last]: LineRange): number[] {
  if (first === last) return lines[first] ?? [];
  const found = new Set<number>();
  for (let line = first; line <= last; line++) for (const at of lines[line] ?? []) found.add(at);
  return [...found].sort((a, b) => a - b);
}

/** Answers which tests reach a mutant, from what the baseline recorded. */
export class Coverage {
  private readonly uses = new Map<string, FileUse>();
  private readonly opaque: number[];
  /** The mutants of one statement share their answer. */
  private readonly answers = new Map<string, Reach>();

  constructor(
    readonly suite: Suite,
    private readonly load: (path: string) => FileUse | undefined,
  ) {
    this.opaque = suite.tests.flatMap(({ opaque }, index) => (opaque ? [index] : []));
  }

  use(path: string): FileUse {
    const use = this.uses.get(path) ?? this.load(path) ?? unusedFile();
    this.uses.set(path, use);
    return use;
  }

  private testsAt(positions: number[]): Test[] {
    return positions.flatMap((position) => this.suite.tests[position] ?? []);
  }

  /** The tests that run any line of a function. */
  testsOf(path: string, { firstLine, endLine }: Pick<FunctionOutline, "firstLine" | "endLine">) {
    return this.testsAt(runnersOf(this.use(path), [firstLine, endLine]));
  }

  private readingOf(path: string): Pick<Reach, "readers" | "isReadAtImport"> {
    const { readers, isReadOutsideTests } = this.use(path);
    return { readers: inOrder(readers, this.opaque), isReadAtImport: isReadOutsideTests };
  }

  reach(mutant: Mutant, source: SourceFile): Reach {
    const owner = functionAt(source.outline, mutant.line);
    // Module-level code, decorators and docstrings take effect at import.
    if (!owner || !isInFunction(mutant, owner, source.text))
      return {
        moment: "import",
        covering: [],
        positions: [],
        isShared: true,
        ...this.readingOf(mutant.file),
      };
    const span = spanOf(mutant, owner, source.text);
    const inSignature = mutant.line < owner.bodyLine || mutant.line === owner.defLine;
    const key = `${span}:${inSignature}:${mutant.file}`;
    const answer = this.answers.get(key) ?? this.reachOf(mutant.file, owner, span, inSignature);
    this.answers.set(key, answer);
    return answer;
  }

  private reachOf(
    path: string,
    owner: FunctionOutline,
    span: LineRange,
    inSignature: boolean,
  ): Reach {
    const use = this.use(path);
    const hits = (lines: number[]) => lines.some((line) => span[0] <= line && line <= span[1]);
    const runners = runnersOf(use, span);
    const isUnrun = () => runnersOf(use, [owner.firstLine, owner.endLine]).length === 0;
    // A compiler such as numba reads a function's bytecode, and then never runs its lines.
    const isInspectedAtImport =
      (inSignature && use.signaturesRead.includes(owner.firstLine)) ||
      (use.bytecodeRead.includes(owner.firstLine) && (inSignature || isUnrun()));
    const inspectors = use.inspectors[owner.firstLine] ?? [];
    const moments: [Reach["moment"], boolean][] = [
      ["child", hits(use.resident)],
      ["import", hits(use.atImport) || isInspectedAtImport],
      ["exit", hits(use.atExit)],
      ["test", runners.length > 0],
    ];
    return {
      moment: moments.find(([, holds]) => holds)?.[0] ?? "never",
      covering: this.testsAt(runners),
      positions: inOrder(runners, inspectors),
      isShared: hits(use.shared),
      ...this.readingOf(path),
    };
  }
}
