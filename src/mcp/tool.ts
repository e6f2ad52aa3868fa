import { z } from "zod";
import type { Context } from "../model/context.js";
import { type ProjectInput, parseInput } from "../model/operation.js";

/** Some clients show the model only the text, and others only the data, so each is complete. */
export interface Reply {
  data: Record<string, unknown>;
  text: string;
}

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export const READS: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
/** The project's code can do anything, and tools may be installed from the package index. */
export const RUNS_CODE: Annotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: true,
};

export interface Call {
  /** From `project_path` and `venv_path`, else from the server's own flags. */
  where: ProjectInput;
  context: Context;
}

/** A tool. `handle` imports its operation itself, so that the handshake loads none. */
export interface ToolDeclaration<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  /** Flat, and each with a description. */
  parameters: Shape;
  /** False for a tool that touches no project, and so takes no `project_path` or `venv_path`. */
  usesProject?: boolean;
  annotations: Annotations;
  handle(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<Reply>;
}

export interface Tool
  extends Pick<ToolDeclaration<z.ZodRawShape>, "name" | "title" | "description" | "annotations"> {
  schema: z.ZodObject;
  call(input: unknown, defaults: ProjectInput, context: Context): Promise<Reply>;
}

const placeSchema = z.object({
  project_path: z
    .string()
    .optional()
    .describe("The project's folder. Default: the project that the server was started in."),
  venv_path: z
    .string()
    .optional()
    .describe("The virtual environment, relative to the project. Default: found automatically."),
});

export const pageParameters = (size: number, most: number) => ({
  limit: z.int().min(1).max(most).default(size).describe("Entries on this page."),
  offset: z.int().min(0).default(0).describe("Entries to pass over."),
});

/** Clients send null or an empty string for a parameter that they mean to leave out. */
function withoutBlanks(input: unknown): unknown {
  return Object.fromEntries(
    Object.entries(input ?? {}).filter(([, value]) => value !== null && value !== ""),
  );
}

export function defineTool<Shape extends z.ZodRawShape>({
  parameters,
  handle,
  usesProject = true,
  ...described
}: ToolDeclaration<Shape>): Tool {
  const own = z.object(parameters);
  const schema = z.strictObject({ ...parameters, ...(usesProject ? placeSchema.shape : {}) });
  return {
    ...described,
    schema,
    async call(given, defaults, context) {
      const input = withoutBlanks(given);
      parseInput(schema, input);
      const { project_path: project, venv_path: venv } = parseInput(placeSchema, input);
      const inherited = project === undefined || project === defaults.project ? defaults : {};
      const where =
        venv === undefined
          ? { ...inherited, project: project ?? defaults.project }
          : { project: project ?? defaults.project, venv };
      return handle(parseInput(own, input), { where, context });
    },
  };
}
