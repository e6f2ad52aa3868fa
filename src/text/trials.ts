import { ENDING_WORDS } from "../model/endings.js";
import { listed, plural } from "../model/wording.js";
import type { TryResult } from "../operations/try.js";
import { STATUS_WORDS } from "./mutants.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

type Tried = TryResult["mutants"][number];

function outcomeText({ status, killedBy, ending }: Tried): string {
  if (status === "invalid") return "is no mutant";
  if (status === "survived") return "survived: no test fails";
  if (status === "noCoverage") return "survived: no test runs this code";
  const by = killedBy ? ` ${status === "timeout" ? "in" : "by"} ${killedBy}` : "";
  const how = ending && status === "killed" ? `, with ${ENDING_WORDS[ending]}` : "";
  return STATUS_WORDS[status] + by + how;
}

function commitTestsText({ commitTests }: Tried): string | undefined {
  if (!commitTests) return undefined;
  if (commitTests.length === 0) return "The commit added or changed no test that is in the suite.";
  const names = (wanted: boolean) =>
    commitTests.flatMap(({ test, fails }) => (fails === wanted ? test : []));
  return [
    names(true).length > 0 && `The commit's tests that catch it: ${listed(names(true))}.`,
    names(false).length > 0 &&
      `The commit's tests that pass without its fix: ${listed(names(false))}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function triedText(tried: Tried, index: number, style: Style): string {
  const { name, file, line, diff, problem, failure, note, saved } = tried;
  const place = style.paint("bold", file ? `${file}:${line}` : `Mutant ${index + 1}`);
  const heading = [place, name && style.paint("cyan", name), outcomeText(tried)];
  const body = [
    diff && diffText(diff, style),
    ...[problem, failure, note, commitTestsText(tried)],
    saved === false && "It was not saved: a saved mutant changes one Python source.",
  ];
  return `${heading.filter(Boolean).join("  ")}\n${indented(body.filter(Boolean).join("\n"))}`;
}

export function leftOutText({
  flakyTests,
  failingTests,
}: Pick<TryResult, "flakyTests" | "failingTests">): string[] {
  return [
    flakyTests.length > 0 && `Flaky, so they decide nothing: ${listed(flakyTests)}.`,
    failingTests.length > 0 && `Left out, as they fail with no mutant: ${listed(failingTests)}.`,
  ].filter((line) => line !== false);
}

export function tryText(result: TryResult, style: Style): string {
  const { mutants } = result;
  const count = (has: (tried: Tried) => unknown) => mutants.filter(has).length;
  const [invalid, saved] = [count(({ problem }) => problem), count((each) => each.saved)];
  const detected = count(({ status }) => status === "killed" || status === "timeout");
  return paragraphs(
    ...mutants.map((tried, index) => triedText(tried, index, style)),
    mutants.length > 1 &&
      `${detected} of ${plural(mutants.length - invalid, "mutant")} detected${invalid ? `; ${invalid} not tried` : ""}.`,
    saved > 0 &&
      `Saved ${plural(saved, "mutant")} in mutsieve-mutants.toml, to count in every run.`,
    leftOutText(result),
  );
}
