import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { diffArrays } from "diff";
import { z } from "zod";
import { groupBy, unique } from "../../model/collections.js";
import type { Context } from "../../model/context.js";
import { MutsieveError, throwIfAborted } from "../../model/errors.js";
import type { SourceFile } from "../../model/outline.js";
import {
  applyPatch,
  changedLines,
  type Patch,
  patchDiff,
  patchForLines,
} from "../../model/patch.js";
import { SourceText } from "../../model/source-text.js";
import { FileRoles } from "../../project/file-roles.js";
import { folderInRepository } from "../../project/git.js";
import { encodeSource, MAX_SOURCE_BYTES, readOutlines } from "../../project/outlines.js";
import type { Project } from "../../project/project.js";
import { projectPath } from "../../project/root.js";
import { type Helper, withHelper } from "../../system/helper.js";
import type { CustomEdit } from "./edits.js";

/** What a user's mutant does to one file. */
export interface FileChange {
  path: string;
  before: SourceText;
  patch: Patch;
  bytes: Buffer;
  /** Present if the file is one of the project's sources. */
  source?: SourceFile;
}

/** A custom mutant's changes, or the reason why it is invalid. */
export type Resolved = FileChange[] | MutsieveError;

const replySchema = z.object({ problem: z.string().nullable() });

function refusal(error: unknown): MutsieveError {
  if (error instanceof MutsieveError) return error;
  throw error;
}

class Resolver {
  private readonly roles: FileRoles;
  private readonly parsed = new Map<string, SourceFile | string>();

  constructor(
    private readonly project: Project,
    private readonly folder: string,
  ) {
    this.roles = new FileRoles(project.root, project.tree);
  }

  /** git counts a diff's paths from the repository, which may lie above the project. */
  pathOf({ paths, createsFile }: CustomEdit): string {
    const { root, tree } = this.project;
    const inProject = paths.map((each) => projectPath(root, each));
    const inRepository = paths.map((each) => relative(folderInRepository(root), each));
    const found = [...inProject, ...inRepository].find((p) => tree.entries.get(p)?.kind === "file");
    const path = found ?? inProject[0] ?? "";
    if (!found && (!createsFile || tree.entries.has(path))) {
      throw new MutsieveError(
        `${path} is not a file of the project.`,
        "Give a path relative to the project. Environments and `do_not_copy` are no part of it.",
      );
    }
    if (!this.roles.isTestCode(path) || this.project.layout.sources.includes(path)) return path;
    throw new MutsieveError(`${path} is test code.`, "A mutant changes only the code under test.");
  }

  async parse(paths: string[], context: Context): Promise<void> {
    const python = paths.filter((each) => each.endsWith(".py") && each in this.project.snapshot);
    const { files, problems } = await readOutlines(this.project, this.folder, python, context);
    for (const file of files) this.parsed.set(file.path, file);
    for (const { path, problem } of problems) this.parsed.set(path, problem);
  }

  private read(path: string): { text: string; encoding: string; file?: SourceFile } {
    const unusable = (why: string) =>
      new MutsieveError(`${path} cannot be mutated, as ${why}.`, "Change another file.");
    const file = this.parsed.get(path);
    if (typeof file === "string") throw unusable(file);
    if (file) return { text: file.text, encoding: file.outline.encoding, file };
    const size = statSync(join(this.folder, path), { throwIfNoEntry: false })?.size;
    if ((size ?? 0) > MAX_SOURCE_BYTES)
      throw unusable(`it is larger than ${MAX_SOURCE_BYTES >> 20} MB`);
    const bytes = size ? readFileSync(join(this.folder, path)) : Buffer.of();
    if (!isUtf8(bytes)) throw unusable("it is not text in UTF-8");
    return { text: bytes.toString(), encoding: "utf-8" };
  }

  private async changeOf(
    path: string,
    edits: CustomEdit[],
    compiler: Helper,
  ): Promise<FileChange[]> {
    const { text, encoding, file } = this.read(path);
    const before = new SourceText(text);
    const plain = before.lines(1, before.lineCount);
    const edited = edits.reduce((sofar, edit) => edit.apply(sofar), plain);
    if (edited === plain) return [];
    const patch = patchForLines(before, 1, before.lineCount, edited);
    const bytes = encodeSource(applyPatch(text, patch), encoding);
    const fix = "Correct the new text.";
    if (!bytes) throw new MutsieveError(`${path} is in ${encoding}, which cannot hold this.`, fix);
    if (path.endsWith(".py")) {
      compiler.send({ text: edited });
      const { problem } = await compiler.expect(replySchema);
      if (problem) throw new MutsieveError(`With this change to ${path}, ${problem}.`, fix);
    }
    const source = this.project.layout.sources.includes(path) ? file : undefined;
    return [{ path, before, patch, bytes, source }];
  }

  async changesOf(byPath: Map<string, CustomEdit[]>, compiler: Helper): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const [path, edits] of byPath)
      changes.push(...(await this.changeOf(path, edits, compiler)));
    if (changes.length > 0) return changes;
    throw new MutsieveError("It changes nothing.", "Give new text that differs from the old.");
  }
}

/** Applies each mutant's edits to the project as `folder` has it, and checks that they compile. */
export async function resolveChanges(
  project: Project,
  folder: string,
  mutants: (() => CustomEdit[])[],
  context: Context,
): Promise<Resolved[]> {
  const resolver = new Resolver(project, folder);
  const located = mutants.map((edits) => {
    try {
      return groupBy(edits(), (edit) => resolver.pathOf(edit));
    } catch (error) {
      return refusal(error);
    }
  });
  const paths = located.flatMap((each) => (each instanceof Map ? [...each.keys()] : []));
  await resolver.parse(unique(paths), context);
  const options = { python: project.interpreter.executable, signal: context.signal };
  return withHelper("syntax.compiles", options, async (compiler) => {
    const resolved: Resolved[] = [];
    for (const each of located) {
      resolved.push(
        each instanceof Map ? await resolver.changesOf(each, compiler).catch(refusal) : each,
      );
      throwIfAborted(context.signal);
    }
    return resolved;
  });
}

/** The change of a mutant that is one patch to one source, as the engine's own mutants are. */
export function onlyPatch(resolved: Resolved): Required<FileChange> | undefined {
  const [change, ...others] = Array.isArray(resolved) ? resolved : [];
  return change?.source && others.length === 0 ? { ...change, source: change.source } : undefined;
}

/** A diff of only the changed lines. The patch also spans everything between two edits. */
export function changeDiff({ before, patch }: FileChange): string {
  const lines = changedLines(before, patch);
  const parts = diffArrays(lines.before.split("\n"), lines.after.split("\n"), { timeout: 200 });
  if (!parts?.slice(1, -1).some(({ added, removed }) => !added && !removed))
    return patchDiff(before, patch);
  return parts
    .flatMap(({ added, removed, value }) =>
      added || removed ? value.map((line) => `${added ? "+" : "-"} ${line}`.trimEnd()) : "  …",
    )
    .join("\n");
}
