import { z } from "zod";

const uncheckedKindSchema = z.enum([
  ...(["moduleLevel", "decorator", "noMutant", "pragma", "deletion"] as const),
  ...(["notSource", "setting", "test", "skipped", "notJudged"] as const),
]);
export type UncheckedKind = z.infer<typeof uncheckedKindSchema>;

const placeSchema = z.object({
  file: z.string(),
  line: z.number(),
  endLine: z.number(),
  kind: uncheckedKindSchema,
});

/** Lines of a diff that can alter behaviour or the gate. It is known before any mutant is made. */
export const changeSchema = placeSchema.extend({
  /** A judged mutant on these lines checks the change. Absent when no mutant can. */
  checkedBy: z.tuple([z.number(), z.number()]).nullish(),
  /** Replaces the usual reason for its kind. */
  reason: z.string().optional(),
});
export type CodeChange = z.infer<typeof changeSchema>;

export const uncheckedSchema = placeSchema.extend({ reason: z.string() });
export type Unchecked = z.infer<typeof uncheckedSchema>;

export const uncheckedListSchema = z
  .array(uncheckedSchema)
  .optional()
  .describe("With `since`, the changed lines that no judged mutant checks, and why.");

export const UNCHECKED_REASONS: Record<UncheckedKind, string> = {
  moduleLevel: "it is outside any function, and has no mutant",
  decorator: "a decorator has no mutant",
  noMutant: "this code has no mutant",
  pragma: "`# pragma: no mutate` turns mutants off here",
  deletion: "code was deleted here, and no mutant puts it back",
  notSource: "the file is excluded, or is not one of the sources",
  setting: "a setting changed",
  test: "tests changed, and what they killed at the merge base is not known",
  skipped: "its mutants were skipped",
  notJudged: "its mutants have not been judged",
};

/** `shop.py:3` or `shop.py:3-5`. */
export function placeText({ file, line, endLine }: Unchecked): string {
  return `${file}:${line}${endLine > line ? `-${endLine}` : ""}`;
}
