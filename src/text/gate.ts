import type { GateResult } from "../gate/gate.js";
import { typableId } from "../model/mutant-names.js";
import { plural } from "../model/wording.js";
import { survivorText } from "./mutants.js";
import { paragraphs, type Style } from "./style.js";
import { uncheckedText } from "./unchecked.js";

function verdictLines(
  { passed, scope, counts, checks, unchecked }: GateResult,
  style: Style,
): string[] {
  const verdict = style.paint(passed ? "green" : "red", `Gate ${passed ? "passed" : "failed"}`);
  const caveat =
    passed && unchecked?.length
      ? ["It did not check the changes listed above. --fail-on-unchecked makes those fail it."]
      : [];
  if (passed && counts.total === 0)
    return [`${verdict}: nothing to mutate in ${scope}.`, ...caveat];
  return [
    `${verdict} for ${scope}.`,
    ...checks.map(
      (check) => `  ${check.passed ? "ok    " : style.paint("red", "FAILED")}  ${check.message}`,
    ),
    ...caveat,
  ];
}

/** The verdict comes last, where a CI log ends. */
export function gateText(result: GateResult, style: Style, offset = 0): string {
  const { totalGaps, newAcceptances, warnings } = result;
  const survivors = result.survivors.filter(({ gap }) => gap === undefined);
  const end = offset + survivors.length;
  const [first] = survivors;
  return paragraphs(
    ...survivors.map(
      (survivor) =>
        survivorText(survivor, style) +
        (survivor.wasDetected ? "\n  The tests used to detect it." : ""),
    ),
    end < totalGaps &&
      `${plural(totalGaps - end, "more gap")}: ${style.step(`gate --offset ${end}`, `check_gate with offset=${end}`)}, with the same rules.`,
    newAcceptances.length > 0 && [
      "Accepted since the baseline:",
      ...newAcceptances.map(
        ({ id, fingerprint, reason }) => `  ${typableId(id ?? fingerprint)}: ${reason}`,
      ),
    ],
    uncheckedText(result, style),
    warnings.map((warning) => style.paint("yellow", warning)),
    verdictLines(result, style),
    first &&
      `Next: add tests, or let ${style.step(`kill ${typableId(first.id)}`, "kill_survivors")} write one. ${style.step("accept", "accept_survivor")} records a survivor that is not worth a test.`,
  );
}
