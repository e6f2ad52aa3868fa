import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../../model/context.js";
import type { Mutant, Verdict } from "../../model/mutant.js";
import type { SourceFile } from "../../model/outline.js";
import { readJson } from "../../system/files.js";
import { withHelper } from "../../system/helper.js";
import { readGeneratedFile } from "./generated-file.js";

/** mutmut's own mutants and verdicts, by file. */
export type MutmutResults = Map<string, { mutant: Mutant; verdict?: Verdict }[]>;

const metaSchema = z.object({ exit_code_by_key: z.record(z.string(), z.number().nullable()) });

const MEANINGS: [codes: number[], status: Verdict["status"], note?: string][] = [
  [[0], "survived"],
  [[1, 3], "killed"],
  [[5, 33], "noCoverage"],
  [[34], "skipped"],
  [[36, 24, -24, 152, 255], "timeout"],
  [[37], "killed", "The type checker caught it."],
  [[-9, -11], "killed", "It crashed the interpreter."],
];

/** The verdict for mutmut's exit code. An unchecked, interrupted or suspicious mutant has none. */
export function verdictForExitCode(code: number | null | undefined): Verdict | undefined {
  const meaning = MEANINGS.find(([codes]) => typeof code === "number" && codes.includes(code));
  return meaning && { status: meaning[1], runner: "mutmut", note: meaning[2] };
}

/** Reads the `mutants` folder of mutmut 3. Functions that were edited since are left out. */
export function readState3(
  folder: string,
  files: SourceFile[],
  python: string,
  context: Context,
): Promise<MutmutResults> {
  return withHelper("syntax.generated", { python, signal: context.signal }, async (finder) => {
    const results: MutmutResults = new Map();
    for (const file of files) {
      const codes = readJson(join(folder, `${file.path}.meta`), metaSchema)?.exit_code_by_key;
      if (!codes) continue;
      const { mutants } = await readGeneratedFile(finder, join(folder, file.path), file);
      results.set(
        file.path,
        mutants.map((mutant) => ({ mutant, verdict: verdictForExitCode(codes[mutant.id]) })),
      );
    }
    return results;
  });
}
