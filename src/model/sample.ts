import { z } from "zod";
import { compareText } from "./collections.js";
import { digest } from "./digest.js";

export const sampleSchema = z.object({ size: z.int().min(1), seed: z.int().min(0) });
export type Sample = z.infer<typeof sampleSchema>;

/** The normal distribution's quantile for 95% confidence. */
const Z = 1.96;

/**
 * A random draw, in the mutants' own order. A mutant's chance comes from its fingerprint, so a
 * larger sample holds a smaller one, and an edit elsewhere leaves most of the draw as it was.
 */
export function draw<T extends { fingerprint: string }>({ size, seed }: Sample, all: T[]): T[] {
  const keys = all.map(({ fingerprint }) => digest(seed, fingerprint));
  const drawn = new Set(keys.toSorted(compareText).slice(0, size));
  return all.filter((_, index) => drawn.has(keys[index] ?? ""));
}

/**
 * Wilson's 95% interval for a percentage, from `hits` of `trials`. It narrows as `shareDrawn`, the
 * part of the population that the sample holds, nears 1.
 */
export function confidenceInterval(
  hits: number,
  trials: number,
  shareDrawn: number,
): { low: number; high: number } {
  const [rate, spread] = [hits / trials, (Z ** 2 * (1 - shareDrawn)) / trials];
  const centre = (rate + spread / 2) / (1 + spread);
  const margin = Math.sqrt(spread * rate * (1 - rate) + spread ** 2 / 4) / (1 + spread);
  return {
    low: Math.max(0, 100 * (centre - margin)),
    high: Math.min(100, 100 * (centre + margin)),
  };
}
