import { formatScore } from "../model/score.js";
import type { Style } from "./style.js";

export function scoreMoveText(before: number | null, after: number | null, style: Style): string {
  return style.paint(
    "bold",
    after === before
      ? `Score ${formatScore(after)}, unchanged.`
      : `Score ${formatScore(before)} -> ${formatScore(after)}.`,
  );
}
