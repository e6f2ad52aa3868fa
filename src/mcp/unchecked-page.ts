import type { Unchecked } from "../model/unchecked.js";

const MOST_UNCHECKED = 20;

/** A result with only the first of its unchecked lines, and their number. */
export function withFewUnchecked<T extends { unchecked?: Unchecked[] }>(
  result: T,
): T & { totalUnchecked?: number } {
  const { unchecked } = result;
  return unchecked
    ? { ...result, unchecked: unchecked.slice(0, MOST_UNCHECKED), totalUnchecked: unchecked.length }
    : result;
}
