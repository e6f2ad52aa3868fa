import { writeFileSync } from "node:fs";
import { z } from "zod";
import { jsonReport } from "../report/json.js";
import { operation, projectInput } from "./shared/operation.js";
import { withResults } from "./shared/results.js";

export const reportInput = projectInput.extend({
  format: z.enum(["json"]),
  output: z.string().optional().describe("A file to write the report to."),
});
export type ReportInput = z.input<typeof reportInput>;

export const reportResult = z.object({
  format: z.string(),
  text: z.string(),
  output: z.string().optional(),
});
export type ReportResult = z.infer<typeof reportResult>;

/** The stored results, in a format for other tools. */
export const report = operation(reportInput, (input, context) =>
  withResults(input, context, ({ mutants, sources }): ReportResult => {
    const text = jsonReport(mutants, sources);
    if (input.output !== undefined) writeFileSync(input.output, text);
    return { format: input.format, text, output: input.output };
  }),
);
