import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../../model/context.js";
import { type Structure, structureSchema } from "../../model/structure.js";
import { MAX_SOURCE_BYTES } from "../../project/outlines.js";
import { withHelper } from "../../system/helper.js";
import type { Workspace } from "../../workspace/workspace.js";

const replySchema = z.object({ structure: structureSchema.optional() });

/** Parses the project's Python files as they were when the operation began, each once. */
export class Structures {
  constructor(
    private readonly workspace: Workspace,
    private readonly context: Context,
    /** Those that are known from an earlier run, and have not changed since. */
    private readonly known = new Map<string, Structure | undefined>(),
  ) {}

  async of(paths: readonly string[]): Promise<ReadonlyMap<string, Structure | undefined>> {
    const { base, project } = this.workspace;
    const wanted = paths.filter((path) => {
      const entry = project.tree.entries.get(path);
      return !this.known.has(path) && entry?.kind === "file" && entry.size <= MAX_SOURCE_BYTES;
    });
    if (wanted.length === 0) return this.known;
    const options = {
      python: project.interpreter.executable,
      signal: this.context.signal,
      mayBeWarm: true,
    };
    await withHelper("syntax.structure", options, async (helper) => {
      helper.send({ paths: wanted.map((path) => join(base, path)) });
      for (const path of wanted) this.known.set(path, (await helper.expect(replySchema)).structure);
    });
    return this.known;
  }
}
