import type { Crash, Doubt, FunctionLine } from "../fuzz/findings.js";
import { listed, plural, shortened } from "../model/wording.js";
import type { AnalyzeResult } from "../operations/analyze.js";
import type { FuzzResult } from "../operations/fuzz.js";
import type { InputsResult } from "../operations/inputs.js";
import type { AnalyzedFunction } from "../project/analysis.js";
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
  const rows = functions.map(({ name, calls, returned, rejected, crashes }) =>
    [name, calls, returned, rejected, crashes].map(String),
  );
  const [heading = "", ...lines] = table([
    ["function", "calls", "returned", "rejected", "crashes"],
    ...rows,
  ]);
  const annotated = functions.map(({ status, note }, index) => {
    const isOpen = status === "skipped" || status === "inconclusive";
    const remark = [isOpen && status, note].filter(Boolean).join(": ");
    const line = lines[index] ?? "";
    return `${status === "crashed" ? style.paint("red", line) : line}  ${style.paint("dim", remark)}`.trimEnd();
  });
  return [style.paint("dim", heading), ...annotated];
}

function totalsText({ file, totals, seed }: FuzzReport, style: Style): string {
  if (totals.functions + totals.skipped === 0) return `${file} defines no function to fuzz.`;
  const found = totals.crashes > 0 ? plural(totals.crashes, "crash", "crashes") : "No crashes";
  const besides = [
    totals.doubts > 0 && `, ${plural(totals.doubts, "doubt")}`,
    totals.skipped > 0 && `, ${plural(totals.skipped, "function")} skipped`,
  ];
  const colour = totals.crashes > 0 ? "red" : totals.calls > 0 ? "green" : "yellow";
  return `${style.paint(colour, found)} in ${plural(totals.calls, "call")} to ${plural(totals.functions, "function")} of ${file}${besides.filter(Boolean).join("")}. Seed ${seed}.`;
}

export function fuzzText(report: FuzzReport, style: Style): string {
  const { crashes, doubts, functions, modelProblem, usage } = report;
  return paragraphs(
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
