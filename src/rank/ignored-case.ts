import { isDetected, type JudgedMutant } from "../model/mutant.js";
import type { Patch } from "../model/patch.js";
import type { Rank } from "../model/rank.js";

export const CASE_SEEN_IGNORED: Rank = {
  tier: "likely equivalent",
  score: 14,
  reasons: ["The tests notice another name here, but not another case, so the case is ignored."],
  rules: ["case-seen-ignored"],
};

const QUOTED_NAME = /^(["'])[\w.-]+\1$/;

export function isRecasing(text: string, { start, end, replacement }: Patch): boolean {
  return text.slice(start, end).toLowerCase() === replacement.toLowerCase();
}

/**
 * Whether a detected mutant replaces the whole of the quoted name that `recasing` is in. If
 * `row["XXidXX"]` fails a test and `row["ID"]` does not, then `row` ignores case, whatever it is.
 */
export function isOtherNameDetected(
  text: string,
  recasing: Patch,
  neighbours: readonly JudgedMutant[],
): boolean {
  return neighbours.some(
    (other) =>
      isDetected(other.status) &&
      other.start <= recasing.start &&
      recasing.end <= other.end &&
      QUOTED_NAME.test(text.slice(other.start - 1, other.end + 1)) &&
      other.replacement !== "" &&
      !isRecasing(text, other),
  );
}
