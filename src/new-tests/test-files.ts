import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { listSetting, readPytestSettings } from "../project/config-files.js";
import type { Project } from "../project/project.js";
import { askHelper } from "../system/helper.js";
import { ensureTool } from "../workspace/tools.js";

/** A test file that is to be written. */
export interface Destination {
  path: string;
  /** The module under test. */
  module: string;
  docstring?: string;
  /** A statement that makes the module importable from the file. */
  pathSetUp?: string;
}

/** A proposed test, from any source. */
export interface Candidate {
  destination: Destination;
  /** A whole Python module: its imports, any helpers, and one or more tests. */
  source: string;
}

export interface TestFile<C extends Candidate> {
  path: string;
  text: string;
  /** For each candidate: the names that its tests have in this file, or why it was left out. */
  parts: { candidate: C; names: string[]; problem?: string }[];
}

export interface FilePlan<C extends Candidate> {
  destination: Destination;
  candidates: C[];
}

const replySchema = z.object({
  files: z.array(
    z.object({
      text: z.string(),
      parts: z.array(z.object({ names: z.array(z.string()), problem: z.string().optional() })),
      notice: z.string().nullable(),
    }),
  ),
});

/** How the name of a test function must begin for the project's pytest to collect it. */
export function functionPrefix(root: string): string {
  const prefixes = listSetting(readPytestSettings(root).python_functions, /\s+/)
    .map((pattern) => pattern.replace(/_?\*?$/, ""))
    .filter((prefix) => /^\w+$/.test(prefix));
  return prefixes.includes("test") ? "test" : (prefixes[0] ?? "test");
}

export async function ruffCommand(
  interpreter: Project["interpreter"],
  context: Context,
): Promise<string[] | undefined> {
  try {
    const { folder } = await ensureTool(interpreter, "ruff", context);
    return folder ? [join(folder, "bin", "ruff")] : [interpreter.executable, "-m", "ruff"];
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.("ruff could not be installed, so the new tests are not formatted.");
    return undefined;
  }
}

/** Makes the text of test files, with `testfile.py`. It runs no test and writes no file. */
export class TestFileLayout {
  private ruff: Promise<string[] | undefined> | undefined;
  private readonly notices = new Set<string>();

  constructor(
    private readonly project: Pick<Project, "root" | "interpreter"> &
      Partial<Pick<Project, "layout">>,
    private readonly context: Context,
  ) {}

  /** A file that only serves for a trial run is not worth formatting. */
  async layOut<C extends Candidate>(plans: FilePlan<C>[], format: boolean): Promise<TestFile<C>[]> {
    const { root, interpreter, layout } = this.project;
    const driver = layout?.tests.driver ?? "pytest";
    const hasPytest = interpreter.packages.has("pytest");
    if (format) this.ruff ??= ruffCommand(this.project.interpreter, this.context);
    const request = {
      files: plans.map(({ destination, candidates }) => ({
        ...destination,
        sources: candidates.map(({ source }) => source),
      })),
      prefix: functionPrefix(root),
      // Every runner finds a TestCase. A plain command may run pytest, and then has its fixtures.
      unittest:
        driver === "pytest"
          ? undefined
          : {
              hasPytest,
              hasDjango: layout?.needsPytestDjango,
              mayBePytest: hasPytest && driver === "command",
            },
      ruff: format ? await this.ruff : undefined,
      root,
    };
    const options = { python: interpreter.executable, signal: this.context.signal };
    const { files } = await askHelper("testfile", request, replySchema, options);
    for (const { notice } of files) {
      if (!notice || this.notices.has(notice)) continue;
      this.notices.add(notice);
      this.context.onNotice?.(notice);
    }
    return plans.map(({ destination, candidates }, index) => ({
      path: destination.path,
      text: files[index]?.text ?? "",
      parts: candidates.map((candidate, part) => ({
        candidate,
        names: [],
        ...files[index]?.parts[part],
      })),
    }));
  }
}
