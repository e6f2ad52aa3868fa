import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { type Test, testFamily } from "../model/suite.js";

const LIKELY_KILLERS = 6;

/** Remembers which tests killed which mutants, to try the likeliest first. */
export class Killers {
  private readonly kills = new Map<string, Map<string, number>>();

  private readonly lastKiller = new Map<string, string>();

  /** Nearest first. */
  private places({ file, line, function: name }: Mutant): string[] {
    return [`${file}:${line}`, `${file}:${name}`, file];
  }

  add(mutant: Mutant, test: string): void {
    this.lastKiller.set(mutant.fingerprint, test);
    for (const place of this.places(mutant)) {
      const counts = this.kills.get(place) ?? new Map<string, number>();
      this.kills.set(place, counts.set(test, (counts.get(test) ?? 0) + 1));
    }
  }

  private ranked(mutant: Mutant): string[] {
    const byCount = (place: string) =>
      [...(this.kills.get(place) ?? [])].sort((a, b) => b[1] - a[1]).map(([test]) => test);
    const own = this.lastKiller.get(mutant.fingerprint);
    return [...new Set([...(own ? [own] : []), ...this.places(mutant).flatMap(byCount)])];
  }

  /** Earlier killers by test function, whether or not they are known to reach the mutant. */
  likelyFamilies(mutant: Mutant): [family: string, killers: string[]][] {
    return [...groupBy(this.ranked(mutant), testFamily)];
  }

  /** Earlier killers, then one case of each test function, quickest first, then the other cases. */
  order(mutant: Mutant, tests: Test[]): string[] {
    const ids = new Set(tests.map(({ id }) => id));
    const likely = this.ranked(mutant)
      .filter((id) => ids.has(id))
      .slice(0, LIKELY_KILLERS);
    const firstCases = new Map(tests.toReversed().map((test) => [testFamily(test.id), test]));
    // Tests of about the same speed keep their order, and with it their shared fixtures.
    const speed = ({ seconds }: Test) => Math.max(0, Math.floor(Math.log10(seconds * 100)) + 1);
    const spread = tests
      .filter((test) => firstCases.get(testFamily(test.id)) === test)
      .sort((a, b) => speed(a) - speed(b));
    return [...new Set([...likely, ...spread.map(({ id }) => id), ...ids])];
  }
}
