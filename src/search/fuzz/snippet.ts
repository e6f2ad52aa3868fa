import type { Context } from "../../model/context.js";
import { MutsieveError } from "../../model/errors.js";
import { type Analysis, type AnalyzedFunction, analyzeSource } from "../../project/analysis.js";

const FIX = "Give the whole function, starting at `def`, or its body and its signature.";

/** A method that was cut out of its class is still indented. */
function dedented(code: string): string {
  const margin = /^[ \t]*(?=\S)/m.exec(code)?.[0] ?? "";
  return code.replace(new RegExp(`^${margin}`, "gm"), "");
}

/** `area(r)`, `(r)` and `def area(r):` all become `def NAME(r):`. */
function headerOf(signature: string): string {
  const text = signature.trim().replace(/:$/, "");
  if (/^(async\s+)?def\s/.test(text)) return `${text}:`;
  return `def ${text.startsWith("(") ? "function" : ""}${text}:`;
}

/** The function in a piece of code. The signature picks among several, or heads a bare body. */
export async function analyzeSnippet(
  python: string,
  code: string,
  signature: string | undefined,
  context: Context,
): Promise<{ analysis: Analysis; target: AnalyzedFunction }> {
  const text = dedented(code);
  const header = signature === undefined ? undefined : headerOf(signature);
  const source =
    header === undefined || /^(async def|def|class)\s/m.test(text)
      ? text
      : `${header}\n${(text.trim() || "...").replace(/^/gm, "    ")}`;
  const analysis = await analyzeSource(python, source, "the code", context);
  const name = /def\s+([^\s([]+)/.exec(header ?? "")?.[1];
  const functions = analysis.functions.filter(({ isNested }) => !isNested);
  const found = functions.findLast((each) => each.name === name) ?? functions[0];
  if (!found) throw new MutsieveError("The code defines no function.", FIX);
  const isMethod =
    found.kind === "function" && /^(self|cls)$/.test(found.parameters[0]?.name ?? "");
  return { analysis, target: isMethod ? { ...found, kind: "method" } : found };
}
