import { groupBy } from "../model/collections.js";
import { isSurvivor, type JudgedMutant, type Mutant } from "../model/mutant.js";
import { qualifiedName, type SourceFile } from "../model/outline.js";
import { changedLines } from "../model/patch.js";
import { SourceText } from "../model/source-text.js";
import type { BaselineReport, EarlierMutant } from "../report/read.js";

/** A mutant with the lines that it changes, before and after, without their indentation. */
interface Described<T extends Mutant> {
  mutant: T;
  before: string[];
  after: string[];
}

const unindented = (text: string) => text.split("\n").map((line) => line.trim());

function describe<T extends Mutant>(mutant: T, source: SourceText): Described<T> {
  const changed = changedLines(source, mutant);
  const [before, after] = [unindented(changed.before), unindented(changed.after)];
  // Removing a whole line touches the start of the next, which is no part of the change.
  while (before.length > 1 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  return { mutant, before, after };
}

type Key = (described: Described<Mutant>) => unknown[];

const SAME_PLACE: Key = ({ mutant, before, after }) => [
  mutant.file,
  mutant.function,
  before,
  after,
];
/** For code that is no longer where it was, the surest first. */
const ELSEWHERE: Key[] = [
  // A statement of several lines, of which another was edited.
  ({ mutant, before, after }) => [mutant.file, mutant.function, before[0], after[0]],
  ({ mutant, before, after }) => [mutant.function, before, after],
  ({ mutant, before, after }) => [mutant.file, before, after],
  ({ before, after }) => [before, after],
];

/** Each earlier mutant stands for at most one of today's, so a copy of old code is new. */
class Pairing {
  readonly pairs = new Map<string, EarlierMutant>();

  constructor(
    private current: Described<JudgedMutant>[],
    public earlier: Described<EarlierMutant>[],
  ) {}

  pairBy(key: Key): void {
    const text = (described: Described<Mutant>) => JSON.stringify(key(described));
    const candidates = groupBy(this.earlier, text);
    for (const [shared, group] of groupBy(this.current, text)) {
      const now = group.map(({ mutant }) => mutant);
      const then = (candidates.get(shared) ?? []).map(({ mutant }) => mutant);
      // Equal lines pair in their order. Once one has come or gone, the order tells nothing.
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

function isStillIn(source: Source, { mutant, before }: Described<EarlierMutant>): boolean {
  return source.outline.functions
    .filter((each) => qualifiedName(each) === mutant.function)
    .map(({ firstLine, endLine }) => unindented(source.lines.lines(firstLine, endLine)))
    .some((lines) => before.every((line) => lines.includes(line)));
}

/** For the fingerprint of each of today's mutants that the baseline has too, the baseline's. */
export function matchBaseline(
  baseline: BaselineReport,
  mutants: readonly JudgedMutant[],
  sourceOf: (path: string) => Source | undefined,
): Map<string, EarlierMutant> {
  const pairing = new Pairing(
    mutants.flatMap((mutant) => {
      const source = sourceOf(mutant.file);
      return source ? [describe(mutant, source.lines)] : [];
    }),
    baseline.files.flatMap(({ text, mutants: earlier }) => {
      const source = new SourceText(text);
      return earlier.map((mutant) => describe(mutant, source));
    }),
  );
  pairing.pairBy(SAME_PLACE);
  // A file outside the run's scope has no mutants to pair with, so its text says what has left it.
  const mutated = new Set(mutants.map(({ file }) => file));
  pairing.earlier = pairing.earlier.filter((described) => {
    const source = mutated.has(described.mutant.file) ? undefined : sourceOf(described.mutant.file);
    return !source || !isStillIn(source, described);
  });
  for (const key of ELSEWHERE) pairing.pairBy(key);
  return pairing.pairs;
}
