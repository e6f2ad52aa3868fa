import { listed, plural, shortened } from "../model/wording.js";
import type { AnalyzeResult } from "../operations/analyze.js";
import type { FuzzResult } from "../operations/fuzz.js";
import type { InputsResult } from "../operations/inputs.js";
import type { AnalyzedFunction } from "../project/analysis.js";
import type { Crash, Doubt, FunctionLine } from "../search/fuzz/findings.js";
import { indented, paragraphs, type Style, table } from "./style.js";
import { usageText } from "./usage.js";

export type BriefDoubt = Omit<Doubt, "traceback" | "test">;
type FuzzReport = Omit<FuzzResult, "doubts"> & { doubts: BriefDoubt[] };

const KIND_NAMES = { hang: "Hang", memory: "Out of memory", exit: "Exit", signal: "Fatal signal" };

function summaryOf(docstring: string | null): string {
  return shortened((docstring ?? "").split("\n\n")[0]?.replaceAll("\n", " ") ?? "", 200);
}

function functionText(described: AnalyzedFunction, style: Style): string[] {
  const { qualifiedName, kind, line, endLine, decorators, signature, docstring } = described;
  const { branches, loops, exceptionPaths, returns } = described;
  const points = [...branches, ...loops, ...exceptionPaths, ...returns]
    .sort((a, b) => a.line - b.line)
    .map((point) =>
      `  ${style.paint("dim", `${point.line}:`)} ${point.kind} ${point.code}`.trimEnd(),
    );
  return [
    `${style.paint("bold", qualifiedName)} (${kind}, lines ${line}-${endLine})`,
    ...decorators.map((decorator) => `  @${decorator}`),
    `  ${signature}`,
    ...(docstring ? [`  ${style.paint("dim", summaryOf(docstring))}`] : []),
    ...points,
  ];
}

export function analysisText(
  { file, docstring, imports, classes, functions }: AnalyzeResult,
  style: Style,
  totals = { imports: imports.length, classes: classes.length, functions: functions.length },
): string {
  const counts = [
    plural(totals.imports, "import"),
    plural(totals.classes, "class", "classes"),
    plural(totals.functions, "function or method", "functions and methods"),
  ];
  const classLines = classes.map(({ qualifiedName, bases, line, methods, docstring: text }) =>
    [
      `  ${line}: ${qualifiedName}${bases.length > 0 ? `(${bases.join(", ")})` : ""}`,
      `with ${plural(methods.length, "method")}.`,
      style.paint("dim", summaryOf(text)),
    ]
      .join(" ")
      .trimEnd(),
  );
  return paragraphs(
    `${style.paint("bold", file)}: ${counts.join(", ")}`,
    summaryOf(docstring),
    imports.length > 0 && ["Imports", ...imports.map(({ line, code }) => `  ${line}: ${code}`)],
    classes.length > 0 && ["Classes", ...classLines],
    ...functions.map((described) => functionText(described, style)),
  );
}

export function inputsText({ signature, inputs, usage }: InputsResult, style: Style): string {
  return paragraphs(
    style.paint("bold", signature),
    inputs.map(
      ({ call, expected_behavior: expected, description }) =>
        `${expected.padEnd(9)}  ${call}  ${style.paint("dim", `# ${shortened(description, 100)}`)}`,
    ),
    `None of these has been run. ${style.step("fuzz FILE -f NAME", "fuzz_test_function_tool")} calls a function with many more.`,
    usageText(usage, style),
  );
}

function failureName({ kind, exception }: BriefDoubt | Crash): string {
  return kind === "exception" ? (exception ?? "Exception") : KIND_NAMES[kind];
}

function placeOf({ file, line }: BriefDoubt | Crash): string {
  return file ? ` at ${file}:${line}` : "";
}

function crashText(crash: Crash, style: Style): string {
  const { alsoIn, likelyCause, suggestedFix } = crash;
  const title = `${failureName(crash)} in ${crash.function}${placeOf(crash)}`;
  const also = alsoIn.length > 0 ? `; also through ${listed(alsoIn)}` : "";
  const body = paragraphs(
    style.paint("cyan", crash.call),
    crash.traceback,
    likelyCause && [
      `Likely cause (by the model): ${likelyCause}`,
      `Suggested fix: ${suggestedFix}`,
    ],
    `Regression test:\n${indented(crash.test.trimEnd())}`,
  );
  return `${style.paint("red", title)} (${plural(crash.count, "call")}${also})\n${indented(body)}`;
}

function doubtText(doubt: BriefDoubt, style: Style): string {
  const call = shortened(doubt.call.replaceAll("\n", "; "), 200);
  const what = [failureName(doubt), shortened(doubt.message, 80)].filter(Boolean).join(": ");
  return `  ${call}\n${style.paint("dim", `    ${what}${placeOf(doubt)} (${doubt.reason})`)}`;
}

function functionTable(functions: FunctionLine[], style: Style): string[] {
  const rows = functions.map(({ name, lines, missedLines, calls, returned, rejected, crashes }) =>
    [name, `${lines - missedLines.length}/${lines}`, calls, returned, rejected, crashes].map(
      String,
    ),
  );
  const [heading = "", ...lines] = table([
    ["function", "lines", "calls", "returned", "rejected", "crashes"],
    ...rows,
  ]);
  return [
    style.paint("dim", heading),
    ...lines.map((line, index) => (functions[index]?.crashes ? style.paint("red", line) : line)),
  ];
}

/** What the calls did not reach comes first, as "no crashes" says nothing about that. */
function reachText({ file, totals, functions }: FuzzReport, style: Style): string[] {
  const all = totals.functions + totals.skipped;
  if (all === 0) return [];
  const missed = functions.filter(({ status }) => ["skipped", "inconclusive"].includes(status));
  const partly = functions.filter((each) => !missed.includes(each) && each.missedLines.length > 0);
  const section = (heading: string, lines: string[]) =>
    lines.length > 0
      ? [style.paint("yellow", heading), ...lines.map((line) => indented(line))]
      : [];
  return [
    style.paint(
      "bold",
      `Exercised ${totals.exercised} of ${plural(all, "function")} of ${file}, and reached ${totals.reachedLines} of ${plural(totals.lines, "line")}.`,
    ),
    ...section(
      "Not exercised:",
      missed.map(({ name, note }) => `${name}: ${note}`),
    ),
    ...section(
      "Lines not reached:",
      partly.map(
        ({ name, missedLines, note }) => `${name}: ${listed(missedLines.map(String), 8)} (${note})`,
      ),
    ),
  ];
}

function totalsText({ file, totals, seed }: FuzzReport, style: Style): string {
  const { crashes, doubts, calls, exercised } = totals;
  const all = totals.functions + totals.skipped;
  if (all === 0) return `${file} defines no function to fuzz.`;
  const besides = `${doubts > 0 ? `, ${plural(doubts, "doubt")}` : ""}. Seed ${seed}.`;
  if (exercised === 0)
    return `${style.paint("yellow", "Nothing was exercised")} in ${plural(calls, "call")}${besides}`;
  const found = crashes > 0 ? plural(crashes, "crash", "crashes") : "No crashes";
  const colour = crashes > 0 ? "red" : exercised === all ? "green" : "yellow";
  const share = exercised === all ? "" : `${exercised} of the `;
  return `${style.paint(colour, found)} in ${plural(calls, "call")} to ${share}${plural(all, "function")} of ${file}${besides}`;
}

export function fuzzText(report: FuzzReport, style: Style): string {
  const { crashes, doubts, functions, modelProblem, usage } = report;
  return paragraphs(
    reachText(report, style),
    ...crashes.map((crash) => crashText(crash, style)),
    doubts.length > 0 && [
      style.paint("yellow", "Doubts: failures that are often no bug"),
      ...doubts.map((doubt) => doubtText(doubt, style)),
    ],
    functions.length > 0 && functionTable(functions, style),
    modelProblem && style.paint("yellow", `The model's part is incomplete. ${modelProblem}`),
    usageText(usage, style),
    totalsText(report, style),
  );
}
