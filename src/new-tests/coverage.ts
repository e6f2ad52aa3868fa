import { z } from "zod";

const linesSchema = z.array(z.number());
/** From a line to a line. A negative target leaves the function. */
const branchesSchema = z.array(z.tuple([z.number(), z.number()]));

const executedSchema = z.object({ lines: linesSchema, branches: branchesSchema });
/** Lines and branches of the measured file. */
export type Executed = z.infer<typeof executedSchema>;

/** What `measure.py` reports. */
export const measurementSchema = z.object({
  lines: z.number(),
  branches: z.number(),
  missedLines: linesSchema,
  missedBranches: branchesSchema,
  /** By test id. What runs outside any test is under the empty id. */
  runs: z.record(z.string(), executedSchema),
});
export type Measurement = z.infer<typeof measurementSchema>;

const countSchema = z.object({ covered: z.number(), total: z.number() });
export const coverageSchema = z.object({
  percent: z.number().describe("Of lines and branches together, as coverage.py counts."),
  lines: countSchema,
  branches: countSchema,
});
export type CoverageFigures = z.infer<typeof coverageSchema>;

export function figuresOf(measured: Measurement): CoverageFigures {
  const tally = (total: number, missed: unknown[]) => ({ covered: total - missed.length, total });
  const lines = tally(measured.lines, measured.missedLines);
  const branches = tally(measured.branches, measured.missedBranches);
  const total = lines.total + branches.total;
  const percent = total === 0 ? 100 : (100 * (lines.covered + branches.covered)) / total;
  return { percent, lines, branches };
}

export function missedBy({ missedLines, missedBranches }: Measurement): Executed {
  return { lines: missedLines, branches: missedBranches };
}

export function sizeOf({ lines, branches }: Executed): number {
  return lines.length + branches.length;
}

export function joined(parts: readonly Executed[]): Executed {
  return {
    lines: parts.flatMap(({ lines }) => lines),
    branches: parts.flatMap(({ branches }) => branches),
  };
}

export function without(missed: Executed, reached: Executed): Executed {
  const [lines, branches] = [new Set(reached.lines), new Set(reached.branches.map(String))];
  return {
    lines: missed.lines.filter((line) => !lines.has(line)),
    branches: missed.branches.filter((branch) => !branches.has(String(branch))),
  };
}

export function between({ lines, branches }: Executed, first: number, last: number): Executed {
  const isInside = (line: number) => first <= line && line <= last;
  return { lines: lines.filter(isInside), branches: branches.filter(([from]) => isInside(from)) };
}
