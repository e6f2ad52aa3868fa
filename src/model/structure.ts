import { z } from "zod";

/** A part of a Python file that changes as one. `structure.py` explains the kinds. */
const unitSchema = z.object({
  kind: z.enum(["function", "definition", "value", "decorated", "effect"]),
  /** What it defines, with its class. For any other statement, only the class. */
  name: z.string(),
  digest: z.string(),
  lines: z.tuple([z.number(), z.number()]),
});
export type Unit = z.infer<typeof unitSchema>;

export const structureSchema = z.object({
  units: z.array(unitSchema),
  /** Every part of every dotted name that the file imports. */
  imports: z.array(z.string()),
});
export type Structure = z.infer<typeof structureSchema>;

/** A Python file of the project that the baseline loaded. */
export const loadedModuleSchema = z.object({
  /** Absent if the file could not be parsed. */
  structure: structureSchema.optional(),
  /** Whether pytest or a library loaded it, and not an `import` in the project. */
  isDynamic: z.boolean(),
});
export type LoadedModule = z.infer<typeof loadedModuleSchema>;
