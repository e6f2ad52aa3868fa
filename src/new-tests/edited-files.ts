import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import type { Edit } from "../model/witness.js";
import type { Project } from "../project/project.js";
import { isWritable } from "../system/faults.js";
import { writeAtomically } from "../system/files.js";
import { askHelper } from "../system/helper.js";
import { ruffCommand } from "./test-files.js";

const fileSchema = z.object({
  text: z.string(),
  /** That text in the file's own encoding, as Base64. */
  bytes: z.string(),
  diff: z.string(),
  /** For each edit, the name that its test has in this file. */
  names: z.array(z.string()),
});
const replySchema = z.object({
  files: z.array(z.union([z.object({ problem: z.string() }), fileSchema])),
});

/** An existing test file with some edits. */
export interface EditedFile {
  path: string;
  text: string;
  diff: string;
  content: { before: Buffer; after: Buffer };
  names: Map<Edit, string>;
}

export type Editor = (edits: Edit[]) => Promise<EditedFile[]>;

/** Makes the text of edited files, with `search/write/edited_file.py`. It writes none. */
export async function editorFor({ root, interpreter }: Project, context: Context): Promise<Editor> {
  const ruff = await ruffCommand(interpreter, context);
  const options = { python: interpreter.executable, signal: context.signal };
  return async (all) => {
    const plans = [...groupBy(all, ({ file }) => file)].map(([path, edits]) => ({ path, edits }));
    const befores = plans.map(({ path }) => readFileSync(join(root, path)));
    const request = { root, ruff, files: plans };
    const { files } = await askHelper("search.write.edited_file", request, replySchema, options);
    return plans.map(({ path, edits }, index) => {
      const [file = { problem: "" }, before = Buffer.of()] = [files[index], befores[index]];
      if ("problem" in file) throw new MutsieveError(file.problem, "Run `mutsieve run` first.");
      const content = { before, after: Buffer.from(file.bytes, "base64") };
      const names = new Map(edits.map((edit, at) => [edit, file.names[at] ?? edit.test]));
      return { path, text: file.text, diff: file.diff, content, names };
    });
  };
}

/** Replaces all the files, or none if one is read-only or has been edited meanwhile. */
export function writeEditedFiles(
  root: string,
  files: Pick<EditedFile, "path" | "content">[],
): void {
  for (const { path, content } of files) {
    if (!readFileSync(join(root, path)).equals(content.before))
      throw new MutsieveError(
        `${path} was edited meanwhile, so no file was changed.`,
        "Run again.",
      );
    if (!isWritable(join(root, path)))
      throw new MutsieveError(
        `${path} is read-only, so no file was changed.`,
        "Make it writable, and run again.",
      );
  }
  for (const { path, content } of files) writeAtomically(join(root, path), content.after);
}
