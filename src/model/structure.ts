import { z } from "zod";
import { firstIndex } from "./collections.js";

const names = z.array(z.string());

const statementSchema = z.object({
  digest: z.string(),
  binds: names,
  /** A `definition` is a function or an import. An `effect` does more than give a name a value. */
  kind: z.enum(["definition", "value", "effect"]),
  /** Only for an effect. */
  mentions: names,
});
export type Statement = z.infer<typeof statementSchema>;

/** A Python file as `structure.py` describes it. */
export const structureSchema = z.object({
  functions: z.array(
    z.object({
      name: z.string(),
      firstLine: z.number(),
      endLine: z.number(),
      digest: z.string(),
      /** A digest that covers its comments and layout too. */
      text: z.string().optional(),
    }),
  ),
  /** All that runs at import, in its order. */
  statements: z.array(statementSchema),
  docstrings: z.string(),
  readsDocstrings: z.boolean(),
  mentions: names,
  /** Every part of every dotted name that it imports. */
  imports: names,
});
export type Structure = z.infer<typeof structureSchema>;

/** A Python file of the project that the baseline loaded. */
export const loadedModuleSchema = z.object({
  /** Absent if the file could not be parsed. */
  structure: structureSchema.optional(),
  /** Whether pytest or a library loaded it, and not an `import` in the project. */
  isDynamic: z.boolean(),
  /** A digest of each global, once the tests were collected. */
  values: z.record(z.string(), z.string()),
});
export type LoadedModule = z.infer<typeof loadedModuleSchema>;

/** Stands among the modules for the settings of the process, such as its environment variables. */
export const PROCESS_SETTINGS = "<process>";

export function functionAtLine({ functions }: Structure, line: number) {
  const found = functions[firstIndex(functions, ({ endLine }) => endLine >= line)];
  return found && found.firstLine <= line ? found : undefined;
}

/** The name of the function that holds a line, or the empty name. */
export function functionNameAt(structure: Structure | undefined, line: number): string {
  return (structure && functionAtLine(structure, line)?.name) ?? "";
}
