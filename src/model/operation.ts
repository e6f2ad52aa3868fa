import { z } from "zod";
import type { Context } from "./context.js";
import { explained, MutsieveError, throwIfAborted } from "./errors.js";

export const projectInput = z.object({
  project: z
    .string()
    .optional()
    .describe("The project's folder. Default: the project around the current folder."),
  python: z.string().optional().describe("The Python interpreter to use."),
  venv: z.string().optional().describe("The virtual environment to use, relative to the project."),
});
export type ProjectInput = z.infer<typeof projectInput>;

export const pageInput = {
  limit: z.int().min(0).optional(),
  offset: z.int().min(0).default(0),
};

export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new MutsieveError(`Bad input. ${problems.join("; ")}.`, "Correct it and try again.");
}

/** An operation as the library, the command and the MCP server all call it. */
export function operation<Parsed, Input, Result>(
  schema: z.ZodType<Parsed, Input>,
  perform: (input: Parsed, context: Context) => Promise<Result>,
): (input?: Input, context?: Context) => Promise<Result> {
  return async (input, context = {}) => {
    try {
      throwIfAborted(context.signal);
      return await perform(parseInput(schema, input ?? {}), context);
    } catch (error) {
      throwIfAborted(context.signal);
      throw explained(error);
    }
  };
}
