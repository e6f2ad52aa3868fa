import { plural } from "../model/wording.js";
import type { Usage } from "../provider/usage.js";
import type { Style } from "./style.js";

export function usageText(usage: Usage | undefined, style: Style): string {
  if (!usage?.requests) return "";
  const { model, requests, inputTokens, outputTokens } = usage;
  return style.paint(
    "dim",
    `Model ${model}: ${plural(requests, "request")}, ${inputTokens} tokens in, ${outputTokens} out.`,
  );
}
