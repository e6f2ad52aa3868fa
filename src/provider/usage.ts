import { z } from "zod";

export const usageSchema = z.object({
  provider: z.enum(["gemini", "openai-compatible"]),
  model: z.string(),
  requests: z.number().describe("Requests sent to the model, retries and continuations included."),
  inputTokens: z.number(),
  outputTokens: z.number().describe("Thinking included."),
});
export type Usage = z.infer<typeof usageSchema>;

export function noUsage(provider: Usage["provider"], model: string): Usage {
  return { provider, model, requests: 0, inputTokens: 0, outputTokens: 0 };
}
