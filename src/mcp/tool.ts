import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { type ProjectInput, parseInput } from "../model/operation.js";
import { inToolTerms } from "./advice.js";
import type { ToolReply } from "./reply.js";

export interface ToolHints {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export const READS: ToolHints = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
/** The project's code can do anything, and tools may be installed from the package index. */
export const RUNS_CODE: ToolHints = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: true,
};

export interface Call {
  /** The project and environment, from `project_path` and `venv_path` or else the server's flags. */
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
  annotations: ToolHints;
  handle(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<ToolReply>;
}

export interface McpTool
  extends Pick<ToolDeclaration<z.ZodRawShape>, "name" | "title" | "description" | "annotations"> {
  schema: z.ZodObject;
  call(input: unknown, defaults: ProjectInput, context: Context): Promise<ToolReply>;
}

/** Nearly every tool lists these, so each word counts twenty times. */
const placeSchema = z.object({
  project_path: z.string().optional().describe("Default: the server's project."),
  venv_path: z.string().optional().describe("Default: auto-detected."),
});

export const pageParameters = (size: number, most: number) => ({
  limit: z.int().min(1).max(most).default(size).describe("Page size."),
  offset: z.int().min(0).default(0).describe("Entries to skip."),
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
}: ToolDeclaration<Shape>): McpTool {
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
      return handle(parseInput(own, input), { where, context }).catch((error: unknown) => {
        if (!(error instanceof MutsieveError)) throw error;
        const fix = inToolTerms(error.fix, Object.keys(schema.shape));
        throw new MutsieveError(error.problem, fix, error.exitCode);
      });
    },
  };
}
