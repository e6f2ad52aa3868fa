import { z } from "zod";

const linesSchema = z.array(z.number());
/** From a line to a line. A negative target leaves the function. */
const branchesSchema = z.array(z.tuple([z.number(), z.number()]));

const reachSchema = z.object({ lines: linesSchema, branches: branchesSchema });
export type Reach = z.infer<typeof reachSchema>;

/** What `measure.py` reports. */
export const measurementSchema = z.object({
  lines: z.number(),
  branches: z.number(),
  missedLines: linesSchema,
  missedBranches: branchesSchema,
  /** By test id. What runs outside any test is under the empty id. */
  runs: z.record(z.string(), reachSchema),
});
export type Measurement = z.infer<typeof measurementSchema>;

const tallySchema = z.object({ covered: z.number(), total: z.number() });
export const coverageSchema = z.object({
  percent: z.number().describe("Of lines and branches together, as coverage.py counts."),
  lines: tallySchema,
  branches: tallySchema,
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

export function missedBy({ missedLines, missedBranches }: Measurement): Reach {
  return { lines: missedLines, branches: missedBranches };
}

export function sizeOf({ lines, branches }: Reach): number {
  return lines.length + branches.length;
}

export function joined(reaches: readonly Reach[]): Reach {
  return {
    lines: reaches.flatMap(({ lines }) => lines),
    branches: reaches.flatMap(({ branches }) => branches),
  };
}

export function without(missed: Reach, reached: Reach): Reach {
  const [lines, branches] = [new Set(reached.lines), new Set(reached.branches.map(String))];
  return {
    lines: missed.lines.filter((line) => !lines.has(line)),
    branches: missed.branches.filter((branch) => !branches.has(String(branch))),
  };
}

export function between({ lines, branches }: Reach, first: number, last: number): Reach {
  const isInside = (line: number) => first <= line && line <= last;
  return { lines: lines.filter(isInside), branches: branches.filter(([from]) => isInside(from)) };
}
