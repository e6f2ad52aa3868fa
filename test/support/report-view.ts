import { countStatuses } from "../../src/model/score.js";

/** A gap of one survivor, whose id, diff and reason are all `text`. */
export function gapOf(text, { file = "shop.py", tier = "material", test = undefined } = {}) {
  const example = { name: "test_it", imports: [], fixtures: [], body: test };
  return {
    mutant: { id: text, file, line: 1, endLine: 1, status: "survived" },
    rank: { tier, reasons: [text], rules: [] },
    diff: text,
    witness: test && { outcome: "found", description: text, example },
    others: [],
    isKnown: false,
  };
}

export function viewOf(gaps, more = {}) {
  const mutants = gaps.map(({ mutant }) => mutant);
  const counts = countStatuses(mutants);
  return {
    scope: "all",
    mutants,
    counts,
    survivors: gaps,
    gaps,
    folder: "",
    warnings: [],
    ...more,
  };
}
