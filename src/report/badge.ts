import { makeBadge } from "badge-maker";
import { formatScore, scoreOf } from "../model/score.js";
import { THRESHOLDS, type View } from "./view.js";

function colourOf(score: number | null): string {
  if (score === null) return "#6e7781";
  if (score >= THRESHOLDS.high) return "#1a7f37";
  return score >= THRESHOLDS.low ? "#9a6700" : "#cf222e";
}

export function badgeReport({ counts, partial }: Pick<View, "counts" | "partial">): string {
  const score = scoreOf(counts);
  const message = `${formatScore(score)}${partial ? " (partial)" : ""}`;
  const badge = { label: "mutation score", message, color: colourOf(partial ? null : score) };
  return `<!-- mutsieve report -->\n${makeBadge(badge)}`;
}
