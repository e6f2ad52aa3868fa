import { z } from "zod";
import type { ToolJobs } from "../jobs.js";
import { defineTool, type McpTool, READS } from "../tool.js";

export function jobStatusTool(jobs: ToolJobs): McpTool {
  return defineTool({
    name: "job_status",
    title: "Wait for a job",
    description: "Waits up to 45 s more for a long call, and gives its result or progress.",
    parameters: {
      job_id: z.string().describe("From the long call."),
      cancel: z.boolean().default(false).describe("Stop it. Finished verdicts are kept."),
    },
    usesProject: false,
    annotations: { ...READS, readOnlyHint: false },
    async handle({ job_id, cancel }, { context }) {
      const job = jobs.get(job_id);
      if (!cancel || job.isFinished) return job.wait(context);
      await job.cancel();
      return {
        data: { job_id, status: "cancelled" },
        text: `Job ${job_id} is cancelled. Finished verdicts are kept.`,
      };
    },
  });
}
