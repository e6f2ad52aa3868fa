import { z } from "zod";

export const functionOutlineSchema = z.object({
  name: z.string(),
  className: z.string().nullable(),
  /** The line of the first decorator, or of `def`. */
  firstLine: z.number(),
  defLine: z.number(),
  bodyLine: z.number(),
  endLine: z.number(),
  docstringEndLine: z.number().nullable(),
  decorators: z.array(z.string()),
  /** First line, last line, and the first line whose running means that the statement ran. */
  statements: z.array(z.tuple([z.number(), z.number(), z.number()])),
});
export type FunctionOutline = z.infer<typeof functionOutlineSchema>;

export const outlineSchema = z.object({
  encoding: z.string(),
  /** Module-level functions and the methods of module-level classes. */
  functions: z.array(functionOutlineSchema),
  /** The lines of each decorated class, from its first decorator to its `class` line. */
  decoratedClasses: z.array(z.tuple([z.number(), z.number()])),
  /** Functions that mutmut never mutates: those under an `if`, or in a nested class. */
  outOfReach: z.array(z.object({ name: z.string(), line: z.number() })),
});
export type Outline = z.infer<typeof outlineSchema>;

/** A source file as it was when its mutants were made. */
export interface SourceFile {
  /** Relative to the project, with forward slashes. */
  path: string;
  digest: string;
  text: string;
  outline: Outline;
}

export function qualifiedName({ className, name }: FunctionOutline): string {
  return className ? `${className}.${name}` : name;
}

export function functionAt(outline: Outline, line: number): FunctionOutline | undefined {
  return outline.functions.find(({ firstLine, endLine }) => firstLine <= line && line <= endLine);
}
