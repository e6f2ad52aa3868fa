import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { listSetting, readPytestSettings } from "../project/config-files.js";
import { importName } from "../project/layout.js";
import type { Project } from "../project/project.js";
import { askHelper } from "../system/helper.js";
import type { Candidate } from "./candidate.js";

const replySchema = z.object({
  files: z.array(
    z.object({
      text: z.string(),
      parts: z.array(z.object({ tests: z.array(z.string()), problem: z.string().optional() })),
    }),
  ),
});

export interface Plan {
  path: string;
  /** All for one source file. */
  candidates: Candidate[];
}

export interface TestFile {
  path: string;
  text: string;
  /** For each candidate: the names that its tests have in this file, or why it was left out. */
  parts: { candidate: Candidate; tests: string[]; problem?: string }[];
}

/** How the name of a test function must begin for the project's pytest to collect it. */
function functionPrefix(root: string): string {
  const prefixes = listSetting(readPytestSettings(root).python_functions, /\s+/)
    .map((pattern) => pattern.replace(/_?\*?$/, ""))
    .filter((prefix) => /^\w+$/.test(prefix));
  return prefixes.includes("test") ? "test" : (prefixes[0] ?? "test");
}

/** Writes the text of test files. Nothing is run. */
export async function assemble(
  { root, layout, interpreter }: Project,
  plans: readonly Plan[],
  { signal }: Context,
): Promise<TestFile[]> {
  const packages = unique(layout.sources.map((path) => importName(layout, path).split(".")[0]));
  const prefix = functionPrefix(root);
  const files = plans.map(({ candidates }) => ({
    sources: candidates.map(({ source }) => source),
    header: `Cases of ${importName(layout, candidates[0]?.mutant.file ?? "")} that mutation testing found unchecked.\n\nThe expected values are what the code did when these tests were generated.\n`,
    packages,
    prefix,
  }));
  const options = { python: interpreter.executable, signal };
  const reply = await askHelper("witness.assemble", { files }, replySchema, options);
  return plans.map(({ path, candidates }, index) => ({
    path,
    text: reply.files[index]?.text ?? "",
    parts: candidates.map((candidate, part) => ({
      candidate,
      tests: [],
      ...reply.files[index]?.parts[part],
    })),
  }));
}
