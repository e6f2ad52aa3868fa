import { z } from "zod";
import { groupBy } from "../model/collections.js";
import { identify, isDetected, type Mutant } from "../model/mutant.js";
import { SourceText } from "../model/source-text.js";
import { readBaseline } from "../report/read.js";
import type { Store } from "../store/store.js";

/** Stands for the killing test where the runner names none, as mutmut's own does not. */
export const SOME_TEST = "";

/** A mutant, and the test that detected it. */
export const killSchema = z.object({ file: z.string(), fingerprint: z.string(), test: z.string() });
export type Kill = z.infer<typeof killSchema>;

/** The present name of each renamed file, by its old one. */
export type Renames = ReadonlyMap<string, string>;

/** A fingerprint holds the file's name, so those of a renamed file are made again. */
function killsIn(
  path: string,
  text: string,
  mutants: (Mutant & { killedBy: string | undefined })[],
  renames: Renames,
): Kill[] {
  const file = renames.get(path) ?? path;
  return identify(file, new SourceText(text), mutants).flatMap(({ fingerprint }, index) => {
    const test = mutants[index]?.killedBy;
    return test === undefined ? [] : [{ file, fingerprint, test }];
  });
}

/** `unnamed` is the test for verdicts of mutmut's own runner, which are otherwise left out. */
export function storedKills(store: Store, renames: Renames, unnamed?: string): Kill[] {
  const mutants = store.mutants.all().map(({ status, verdict, ...mutant }) => {
    const killer = verdict?.runner === "mutmut" ? unnamed : verdict?.killedBy;
    return { ...mutant, killedBy: isDetected(status) ? killer : undefined };
  });
  return [...groupBy(mutants, ({ file }) => file)].flatMap(([path, inFile]) =>
    killsIn(path, store.sources.read(path)?.text ?? "", inFile, renames),
  );
}

export function reportedKills(baseline: string, renames: Renames): Kill[] {
  return readBaseline(baseline).files.flatMap(({ path, text, mutants }) =>
    killsIn(path, text, mutants, renames),
  );
}
