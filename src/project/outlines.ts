import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../model/context.js";
import { outlineSchema, type SourceFile } from "../model/outline.js";
import { withHelper } from "../system/helper.js";
import type { Project } from "./project.js";

export const MAX_SOURCE_BYTES = 2 << 20;

const replySchema = z.union([
  z.object({ problem: z.string() }),
  outlineSchema.extend({ text: z.string() }),
]);

export interface Outlined {
  files: SourceFile[];
  /** Files that cannot be mutated, each with the reason. */
  problems: { path: string; problem: string }[];
}

/** The bytes of a source text, or `undefined` if the file's encoding cannot hold it. */
export function encodeSource(text: string, encoding: string): Buffer | undefined {
  if (encoding === "utf-8") return Buffer.from(text);
  const iconv: typeof import("iconv-lite") = createRequire(import.meta.url)("iconv-lite");
  if (!iconv.encodingExists(encoding)) return undefined;
  const bytes = iconv.encode(text, encoding);
  return iconv.decode(bytes, encoding) === text ? bytes : undefined;
}

/** iconv writes the mutants. Its Big5, for one, is not Python's, and would alter other lines too. */
function canWriteBack(text: string, encoding: string, path: string): boolean {
  return encoding === "utf-8" || Boolean(encodeSource(text, encoding)?.equals(readFileSync(path)));
}

/** Reads and parses source files from `folder`, which is the project or a copy of it. */
export async function readOutlines(
  project: Project,
  folder: string,
  paths: string[],
  context: Context,
): Promise<Outlined> {
  const outlined: Outlined = { files: [], problems: [] };
  const readable = paths.filter((path) => {
    const isSmall =
      (statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0) <= MAX_SOURCE_BYTES;
    if (!isSmall)
      outlined.problems.push({ path, problem: `it is larger than ${MAX_SOURCE_BYTES >> 20} MB` });
    return isSmall;
  });
  if (readable.length === 0) return outlined;
  return withHelper(
    "syntax.outline",
    { python: project.interpreter.executable, signal: context.signal, mayBeWarm: true },
    async (helper) => {
      helper.send({ paths: readable.map((path) => join(folder, path)) });
      for (const path of readable) {
        const reply = await helper.expect(replySchema);
        if ("problem" in reply) {
          outlined.problems.push({ path, problem: reply.problem });
          continue;
        }
        const { text, ...outline } = reply;
        if (canWriteBack(text, outline.encoding, join(folder, path))) {
          outlined.files.push({ path, digest: project.snapshot[path] ?? "", text, outline });
        } else {
          outlined.problems.push({
            path,
            problem: `mutsieve cannot write its encoding, ${outline.encoding}`,
          });
        }
      }
      return outlined;
    },
  );
}
