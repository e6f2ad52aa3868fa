import { groupBy } from "../model/collections.js";
import { isSurvivor, type JudgedMutant, type Mutant } from "../model/mutant.js";
import { qualifiedName, type SourceFile } from "../model/outline.js";
import { changedLines } from "../model/patch.js";
import { SourceText } from "../model/source-text.js";
import type { BaselineReport, EarlierMutant } from "../report/read.js";

/** A mutant with the lines that it changes, before and after, without their indentation. */
interface MutantLines<T extends Mutant> {
  mutant: T;
  before: string[];
  after: string[];
}

const unindented = (text: string) => text.split("\n").map((line) => line.trim());

function withLines<T extends Mutant>(mutant: T, source: SourceText): MutantLines<T> {
  const changed = changedLines(source, mutant);
  const [before, after] = [unindented(changed.before), unindented(changed.after)];
  // Removing a whole line touches the start of the next, which is no part of the change.
  while (before.length > 1 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  return { mutant, before, after };
}

type Key = (each: MutantLines<Mutant>) => unknown[];

const SAME_PLACE: Key = ({ mutant, before, after }) => [
  mutant.file,
  mutant.function,
  before,
  after,
];
/** Keys that match code which has moved, the most specific first. */
const ELSEWHERE: Key[] = [
  // The first line alone still matches when another line of the statement was edited.
  ({ mutant, before, after }) => [mutant.file, mutant.function, before[0], after[0]],
  ({ mutant, before, after }) => [mutant.function, before, after],
  ({ mutant, before, after }) => [mutant.file, before, after],
  ({ before, after }) => [before, after],
];

/** Each baseline mutant pairs with at most one current mutant, so a copy of old code is new. */
class Pairing {
  readonly pairs = new Map<string, EarlierMutant>();

  constructor(
    private current: MutantLines<JudgedMutant>[],
    public earlier: MutantLines<EarlierMutant>[],
  ) {}

  pairBy(key: Key): void {
    const text = (each: MutantLines<Mutant>) => JSON.stringify(key(each));
    const candidates = groupBy(this.earlier, text);
    for (const [shared, group] of groupBy(this.current, text)) {
      const now = group.map(({ mutant }) => mutant);
      const then = (candidates.get(shared) ?? []).map(({ mutant }) => mutant);
      // Equal lines pair in order. If one was added or removed, survivors pair first instead.
      if (now.length !== then.length) {
        const lives = ({ status }: JudgedMutant) => isSurvivor(status) || status === "accepted";
        const lived = ({ outcome }: EarlierMutant) => ["survived", "accepted"].includes(outcome);
        now.sort((a, b) => Number(lives(b)) - Number(lives(a)));
        then.sort((a, b) => Number(lived(b)) - Number(lived(a)));
      }
      for (const [index, mutant] of now.entries()) {
        const partner = then[index];
        if (partner) this.pairs.set(mutant.fingerprint, partner);
      }
    }
    const taken = new Set(this.pairs.values());
    this.current = this.current.filter(({ mutant }) => !this.pairs.has(mutant.fingerprint));
    this.earlier = this.earlier.filter(({ mutant }) => !taken.has(mutant));
  }
}

type Source = SourceFile & { lines: SourceText };

function isStillIn(source: Source, { mutant, before }: MutantLines<EarlierMutant>): boolean {
  return source.outline.functions
    .filter((each) => qualifiedName(each) === mutant.function)
    .map(({ firstLine, endLine }) => unindented(source.lines.lines(firstLine, endLine)))
    .some((lines) => before.every((line) => lines.includes(line)));
}

/** Maps the fingerprint of each current mutant to the same mutant in the baseline, if it has one. */
export function matchBaseline(
  baseline: BaselineReport,
  mutants: readonly JudgedMutant[],
  sourceOf: (path: string) => Source | undefined,
): Map<string, EarlierMutant> {
  const pairing = new Pairing(
    mutants.flatMap((mutant) => {
      const source = sourceOf(mutant.file);
      return source ? [withLines(mutant, source.lines)] : [];
    }),
    baseline.files.flatMap(({ text, mutants: earlier }) => {
      const source = new SourceText(text);
      return earlier.map((mutant) => withLines(mutant, source));
    }),
  );
  pairing.pairBy(SAME_PLACE);
  // A file outside the run's scope has no current mutants, so search its text to see what moved out.
  const mutated = new Set(mutants.map(({ file }) => file));
  pairing.earlier = pairing.earlier.filter((each) => {
    const source = mutated.has(each.mutant.file) ? undefined : sourceOf(each.mutant.file);
    return !source || !isStillIn(source, each);
  });
  for (const key of ELSEWHERE) pairing.pairBy(key);
  return pairing.pairs;
}
