import { plural } from "../model/wording.js";
import type { ExplainResult } from "../operations/explain.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

function entryText(entry: ExplainResult["mutants"][number], style: Style): string {
  const { id, file, line, diff, witness } = entry;
  const test = witness.outcome === "found" ? witness.existingTest : undefined;
  const details = [
    diffText(diff, style),
    witness.outcome === "found" ? witness.description : style.paint("dim", witness.description),
    ...(test ? [`${test.id} already makes this call. It should check: ${test.shouldAssert}`] : []),
  ];
  return `${style.paint("bold", `${file}:${line}`)}  ${id}\n${indented(details.join("\n"))}`;
}

export function explainText({ mutants, others }: ExplainResult, style: Style): string {
  const count = (outcome: string) =>
    mutants.filter(({ witness }) => witness.outcome === outcome).length;
  const rest = others > 0 && `${style.step("mutsieve explain --all", "all")} takes ${others} more.`;
  if (mutants.length === 0)
    return paragraphs(`There are no ${others > 0 ? "material " : ""}survivors.`, rest);
  const tally = [
    `${count("found")} of ${plural(mutants.length, "survivor")} ${count("found") === 1 ? "has" : "have"} a witness`,
    ...(count("wording") > 0 ? [`${count("wording")} changed only wording`] : []),
    ...(count("skipped") > 0 ? [`${count("skipped")} could not be searched`] : []),
  ];
  const next =
    count("found") > 0 &&
    `${style.step("mutsieve kill", "kill_survivors")} turns witnesses into tests.`;
  return paragraphs(
    ...mutants.map((entry) => entryText(entry, style)),
    [`${tally.join("; ")}.`, next, rest].filter(Boolean).join(" "),
  );
}
