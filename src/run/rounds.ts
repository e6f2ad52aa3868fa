/** The share of the time left that a round is planned to take. */
const PLANNED_SHARE = 0.6;

export interface Pace {
  secondsLeft(): number;
  /** A cautious guess, for the first round. */
  secondsEach: number;
  /** The fewest items that are worth a round. */
  least: number;
}

/** How many items the next round should take. */
export function roundSize({ secondsLeft, secondsEach, least }: Pace): number {
  return Math.max(least, Math.floor((PLANNED_SHARE * secondsLeft()) / secondsEach));
}

/**
 * Ever longer starts of `items`, each sized by how long the caller took over the last. A survivor
 * is proven only as its round ends, so a round should end in time. Each round walks the suite
 * again, so there should be few.
 */
export function* rounds<T>(items: readonly T[], pace: Pace): Generator<T[]> {
  let { secondsEach } = pace;
  for (let done = 0; done < items.length; ) {
    const [size, before] = [roundSize({ ...pace, secondsEach }), pace.secondsLeft()];
    done += size;
    yield items.slice(0, done);
    secondsEach = (before - pace.secondsLeft()) / size;
  }
}
