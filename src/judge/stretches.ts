import { firstIndex } from "../model/collections.js";

/** A first and a last position. */
type Stretch = [number, number];

/** The runs of neighbouring independent tests. All the tests of one begin in the same state. */
export class Stretches {
  private readonly stretches: Stretch[] = [];

  constructor(independent: readonly number[]) {
    for (const position of independent) {
      const last = this.stretches.at(-1);
      if (last?.[1] === position - 1) last[1] = position;
      else this.stretches.push([position, position]);
    }
  }

  /** Absent if the test at this position is not independent. */
  around(position: number): Stretch | undefined {
    const stretch = this.stretches[firstIndex(this.stretches, ([, last]) => last >= position)];
    return stretch && stretch[0] <= position ? stretch : undefined;
  }
}
