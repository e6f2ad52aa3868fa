import { z } from "zod";
import { groupBy, unique } from "../../model/collections.js";
import type { AnalyzedFunction } from "../../project/analysis.js";

const failureSchema = z.object({
  kind: z.enum(["exception", "hang", "memory", "exit", "signal"]),
  exception: z.string().nullable(),
  message: z.string(),
  file: z.string().nullable().describe("The innermost place in the project, with line and code."),
  line: z.int().nullable(),
  code: z.string(),
  call: z.string().describe("The shrunk call, as Python statements."),
  traceback: z.string(),
  test: z.string().describe("A test file that fails until this is fixed."),
  count: z.int().describe("Calls that failed in this way."),
});

const countsSchema = z.object({
  returned: z.int(),
  rejected: z.int().describe("Calls that raised on purpose, or as documented."),
  ignored: z.int().describe("Calls that say nothing, such as those with wrong types."),
  failed: z.int().describe("Calls behind the crashes and the doubts."),
  modelInputs: z.int(),
});

/** What the Python side says of one function. */
export const fuzzedSchema = z.union([
  z.object({ skipped: z.string() }),
  countsSchema.extend({
    obstacle: z.string().nullable(),
    isCutShort: z.boolean(),
    /** The lines of the file that its calls ran, in whatever function. */
    reached: z.array(z.int()),
    findings: z.array(failureSchema.extend({ cause: z.string(), doubt: z.string().nullable() })),
  }),
]);
export interface Fuzzed {
  target: AnalyzedFunction;
  /** Those of its body that can run. */
  lines: number[];
  reply: Reply;
  /** Its calls inside the project's tests, or why there were none. */
  inTests?: number | string;
}
type Reply = z.infer<typeof fuzzedSchema>;

const callsIn = ({ returned, rejected, ignored, failed }: z.infer<typeof countsSchema>) =>
  returned + rejected + ignored + failed;

/** Adds what came of varying the tests to what came of plain calls. */
export function joined(direct: Fuzzed, more: Reply): Fuzzed {
  if ("skipped" in more) return { ...direct, inTests: more.skipped };
  const own = direct.reply;
  if ("skipped" in own) return { ...direct, reply: more, inTests: callsIn(more) };
  const reply = {
    ...own,
    returned: own.returned + more.returned,
    rejected: own.rejected + more.rejected,
    ignored: own.ignored + more.ignored,
    failed: own.failed + more.failed,
    obstacle: more.obstacle,
    reached: [...own.reached, ...more.reached],
    // If only the tests' objects make it return, the doubts came from the objects made up for it.
    findings: [
      ...own.findings.filter(({ doubt }) => !doubt || own.returned > 0 || more.returned === 0),
      ...more.findings,
    ],
  };
  return { ...direct, reply, inTests: callsIn(more) };
}

const groupedFailureSchema = failureSchema.extend({
  function: z.string(),
  alsoIn: z.array(z.string()).describe("Other functions that fail for the same cause."),
});
export const crashSchema = groupedFailureSchema.extend({
  likelyCause: z.string().optional().describe("The model's opinion. It has not been checked."),
  suggestedFix: z.string().optional(),
});
export type Crash = z.infer<typeof crashSchema>;
export const doubtSchema = groupedFailureSchema.extend({
  reason: z.string().describe("Why it may be no bug."),
});
export type Doubt = z.infer<typeof doubtSchema>;

export const functionLineSchema = countsSchema.extend({
  name: z.string(),
  line: z.int(),
  status: z.enum(["ok", "crashed", "inconclusive", "skipped"]),
  calls: z.int(),
  fixtureCalls: z.int().optional().describe("Those made in variations of the project's tests."),
  crashes: z.int(),
  lines: z.int().describe("Lines of its body that can run."),
  missedLines: z.array(z.int()).describe("Those that no call of any function reached."),
  note: z.string().optional().describe("Why it was not exercised, or only in part."),
});
export type FunctionLine = z.infer<typeof functionLineSchema>;

const NO_CALLS = { returned: 0, rejected: 0, ignored: 0, failed: 0, modelInputs: 0, calls: 0 };
const PRIVATE = "it is private, so its callers may never pass this";
const NEVER_RAN = "the calls returned without running its body, as when a decorator defers it";

function nameOf({ qualifiedName, kind }: AnalyzedFunction): string {
  return kind === "setter" || kind === "deleter" ? `${qualifiedName} (${kind})` : qualifiedName;
}

/** One finding for each cause, shown by its shortest call. */
export function groupFindings(
  fuzzed: Fuzzed[],
  trustsPrivate: boolean,
): { crashes: Crash[]; doubts: Doubt[] } {
  const all = fuzzed.flatMap(({ target, reply }) =>
    ("findings" in reply ? reply.findings : []).map((finding) => ({
      ...finding,
      function: nameOf(target),
      doubt: finding.doubt ?? (target.isPublic || trustsPrivate ? null : PRIVATE),
    })),
  );
  const crashes: Crash[] = [];
  const doubts: Doubt[] = [];
  for (const group of groupBy(all, ({ cause }) => cause).values()) {
    const sure = group.filter(({ doubt }) => doubt === null);
    const alike = sure.length > 0 ? sure : group;
    const { cause, doubt, ...best } = alike.reduce((a, b) =>
      b.call.length < a.call.length ? b : a,
    );
    const finding = {
      ...best,
      count: group.reduce((sum, { count }) => sum + count, 0),
      alsoIn: unique(alike.map((each) => each.function)).filter((name) => name !== best.function),
    };
    if (doubt === null) crashes.push(finding);
    else doubts.push({ ...finding, reason: doubt });
  }
  return { crashes, doubts };
}

function functionLine(
  { target, lines, reply, inTests }: Fuzzed,
  all: Crash[],
  reached: Set<number>,
): FunctionLine {
  const name = nameOf(target);
  const crashes = all.filter((crash) => [crash.function, ...crash.alsoIn].includes(name)).length;
  const missedLines = lines.filter((line) => !reached.has(line));
  const known = { name, line: target.line, crashes, lines: lines.length, missedLines };
  const also = typeof inTests === "string" ? `; ${inTests}` : "";
  if ("skipped" in reply)
    return { ...known, status: "skipped", ...NO_CALLS, note: reply.skipped + also };
  const { findings, obstacle, isCutShort, reached: own, ...counts } = reply;
  const { returned, rejected, ignored } = counts;
  const fixtureCalls = typeof inTests === "number" ? inTests : undefined;
  const line = { ...known, calls: callsIn(counts), fixtureCalls, ...counts };
  const hasRun = lines.length === 0 || missedLines.length < lines.length;
  if (crashes === 0 && !(returned > 0 && hasRun)) {
    const why = ignored > rejected && obstacle ? obstacle : "no input was accepted";
    return { ...line, status: "inconclusive", note: (returned > 0 ? NEVER_RAN : why) + also };
  }
  const whyPart = obstacle ? `some calls were lost: ${obstacle}` : "no input led there";
  const note = isCutShort ? "stopped early: slow calls" : missedLines.length > 0 && whyPart;
  return { ...line, status: crashes > 0 ? "crashed" : "ok", ...(note && { note }) };
}

export function functionLines(fuzzed: Fuzzed[], crashes: Crash[]): FunctionLine[] {
  const reached = new Set(fuzzed.flatMap(({ reply }) => ("reached" in reply ? reply.reached : [])));
  return fuzzed.map((each) => functionLine(each, crashes, reached));
}

export const isExercised = ({ status }: FunctionLine) => status === "ok" || status === "crashed";
