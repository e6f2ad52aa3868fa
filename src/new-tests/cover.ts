/**
 * Few tests for many kills: takes the test that kills the most mutants not yet killed, until none
 * adds any. Ties go to the earlier test. Each comes with the mutants that it is kept for.
 */
export function cover<Test, Kill>(kills: ReadonlyMap<Test, ReadonlySet<Kill>>): Map<Test, Kill[]> {
  const chosen = new Map<Test, Kill[]>();
  const dead = new Set<Kill>();
  for (;;) {
    let best: [Test, Kill[]] | undefined;
    for (const [test, killed] of kills) {
      const added = [...killed].filter((each) => !dead.has(each));
      if (added.length > (best?.[1].length ?? 0)) best = [test, added];
    }
    if (!best) return chosen;
    chosen.set(...best);
    for (const each of best[1]) dead.add(each);
  }
}
