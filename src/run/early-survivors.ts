import { setTimeout as delay } from "node:timers/promises";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import { LOWEST_SCORE } from "../model/rank.js";
import { readResults } from "../results/results.js";
import { describeMutant } from "../results/survivor-list.js";
import type { Session } from "../workspace/session.js";

const MOST = { shown: 5, rankedAtOnce: 200 };
/** Each look starts Python to rank what it finds, so a short run takes none and a long one few. */
const WAIT_MS = { first: 2000, longest: 60_000 };

const functionOf = ({ file, function: name }: Mutant) => `${file}:${name}`;

/** Tells of the first survivors that matter, one for each function, while mutants are being judged. */
class EarlySurvivors {
  private readonly unseen: Set<string>;
  private readonly functions = new Set<string>();

  constructor(
    private readonly session: Session,
    open: readonly Mutant[],
  ) {
    this.unseen = new Set(open.map(({ fingerprint }) => fingerprint));
  }

  async follow(signal: AbortSignal): Promise<void> {
    for (let wait = WAIT_MS.first; this.functions.size < MOST.shown; wait *= 2) {
      await delay(Math.min(wait, WAIT_MS.longest), undefined, { signal });
      await this.look(signal);
    }
  }

  private async look(signal: AbortSignal): Promise<void> {
    const results = readResults(this.session);
    const candidates = this.session.store.candidates.all();
    const hasSurvived = ({ status, verdict }: JudgedMutant) =>
      status === "survived" && !verdict?.stale;
    const hasPassedItsTests = ({ fingerprint }: JudgedMutant) =>
      candidates.has(fingerprint) && !candidates.get(fingerprint)?.tests;
    const accepted = new Set(results.acceptances.map(({ fingerprint }) => fingerprint));
    const found = results.mutants
      .filter(({ fingerprint }) => this.unseen.has(fingerprint) && !accepted.has(fingerprint))
      .filter((each) => hasSurvived(each) || hasPassedItsTests(each))
      .slice(0, MOST.rankedAtOnce);
    await results.ranks.ensure(found, { signal });
    const ranked = found.map((mutant) => ({ mutant, rank: results.ranks.of(mutant) }));
    for (const { mutant, rank } of ranked.sort((a, b) => b.rank.score - a.rank.score)) {
      this.unseen.delete(mutant.fingerprint);
      if (rank.score < LOWEST_SCORE.uncertain || this.functions.has(functionOf(mutant))) continue;
      if (this.functions.size === MOST.shown) return;
      this.functions.add(functionOf(mutant));
      const { id, file, line, diff } = describeMutant(results, mutant);
      this.session.context.onSurvivor?.({ id, file, line, diff, isConfirmed: hasSurvived(mutant) });
    }
  }
}

/** Does `judging`, and meanwhile calls the context's `onSurvivor`, if it has one. */
export async function withEarlySurvivors<T>(
  session: Session,
  open: readonly Mutant[],
  judging: () => Promise<T>,
): Promise<T> {
  if (!session.context.onSurvivor) return judging();
  const finished = new AbortController();
  const following = new EarlySurvivors(session, open).follow(finished.signal);
  // The run's own summing up meets the same failure, and reports it.
  const ended = following.catch(() => {});
  try {
    return await judging();
  } finally {
    finished.abort();
    await ended;
  }
}
