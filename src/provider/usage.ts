import { z } from "zod";

export const usageSchema = z.object({
  model: z.string(),
  requests: z.number().describe("Requests sent to Gemini, retries included."),
  inputTokens: z.number(),
  outputTokens: z.number().describe("Thinking included."),
});
export type Usage = z.infer<typeof usageSchema>;
