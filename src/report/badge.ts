import { formatScore, scoreOf } from "../model/score.js";
import { THRESHOLDS, type View } from "./view.js";

const LABEL = { text: "mutation score", width: 96 };
const CHARACTER_WIDTH = 8;
const PADDING = 12;

function colourOf(score: number | null): string {
  if (score === null) return "#6e7781";
  if (score >= THRESHOLDS.high) return "#1a7f37";
  return score >= THRESHOLDS.low ? "#9a6700" : "#cf222e";
}

export function badgeReport({ counts }: View): string {
  const score = scoreOf(counts);
  const value = formatScore(score);
  const valueWidth = value.length * CHARACTER_WIDTH + PADDING;
  const width = LABEL.width + valueWidth;
  return `<!-- mutsieve report -->
<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img">
  <title>${LABEL.text}: ${value}</title>
  <clipPath id="round"><rect width="${width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="${LABEL.width}" height="20" fill="#555"/>
    <rect x="${LABEL.width}" width="${valueWidth}" height="20" fill="${colourOf(score)}"/>
  </g>
  <g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="${LABEL.width / 2}" y="14">${LABEL.text}</text>
    <text x="${LABEL.width + valueWidth / 2}" y="14">${value}</text>
  </g>
</svg>`;
}
