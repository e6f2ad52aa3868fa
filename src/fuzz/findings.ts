import { z } from "zod";
import { groupBy, unique } from "../model/collections.js";
import type { AnalyzedFunction } from "../project/analysis.js";

const failureSchema = z.object({
  kind: z.enum(["exception", "hang", "memory", "exit", "signal"]),
  exception: z.string().nullable(),
  message: z.string(),
  file: z.string().nullable().describe("The innermost place in the project, with line and code."),
  line: z.int().nullable(),
  code: z.string(),
  call: z.string().describe("The shrunk call, as Python statements."),
  traceback: z.string(),
  test: z.string().describe("A pytest file that fails until this is fixed."),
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
    findings: z.array(failureSchema.extend({ cause: z.string(), doubt: z.string().nullable() })),
  }),
]);
export type Fuzzed = { target: AnalyzedFunction; reply: z.infer<typeof fuzzedSchema> };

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
  crashes: z.int(),
  note: z.string().optional(),
});
export type FunctionLine = z.infer<typeof functionLineSchema>;

const NO_CALLS = { returned: 0, rejected: 0, ignored: 0, failed: 0, modelInputs: 0, calls: 0 };
const PRIVATE = "it is private, so its callers may never pass this";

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

export function functionLine({ target, reply }: Fuzzed, all: Crash[]): FunctionLine {
  const name = nameOf(target);
  const crashes = all.filter((crash) => [crash.function, ...crash.alsoIn].includes(name)).length;
  const known = { name, line: target.line, crashes };
  if ("skipped" in reply) return { ...known, status: "skipped", ...NO_CALLS, note: reply.skipped };
  const { findings, obstacle, isCutShort, ...counts } = reply;
  const calls = counts.returned + counts.rejected + counts.ignored + counts.failed;
  const status = crashes > 0 ? "crashed" : counts.returned > 0 ? "ok" : "inconclusive";
  const why = counts.ignored > counts.rejected ? obstacle : "no input was accepted";
  const note = status === "inconclusive" ? why : isCutShort ? "stopped early: slow calls" : null;
  return { ...known, status, calls, ...counts, ...(note ? { note } : {}) };
}
