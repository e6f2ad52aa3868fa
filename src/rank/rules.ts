import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import type { Mutant } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { type RuleRank, ruleRankSchema, UNRANKED } from "../model/rank.js";
import { withHelper } from "../system/helper.js";
import { HELPERS_FOLDER } from "../system/process.js";

const RULES_FOLDER = join(HELPERS_FOLDER, "mutsieve", "rank");

const replySchema = z.object({ ranks: z.array(ruleRankSchema.nullable()).nullable() });

/** Changes whenever a rule does, so that stored ranks are computed again. */
export function rulesVersion(): string {
  const modules = readdirSync(RULES_FOLDER).filter((name) => name.endsWith(".py"));
  return digest(modules.sort().map((name) => readFileSync(join(RULES_FOLDER, name), "utf8")));
}

/**
 * Ranks by fingerprint. The rules follow values through all of `files`, and run none of them.
 * The mutants of a file that `python` cannot parse are left out, as a newer Python may parse it.
 */
export function applyRules(
  python: string,
  files: readonly Pick<SourceFile, "path" | "text">[],
  mutants: readonly Mutant[],
  { signal, onProgress }: Context,
): Promise<Map<string, RuleRank>> {
  return withHelper("rank.main", { python, signal, mayBeWarm: true }, async (helper) => {
    const ranked = new Map<string, RuleRank>();
    helper.send({ files: Object.fromEntries(files.map(({ path, text }) => [path, text])) });
    for (const [path, inFile] of groupBy(mutants, ({ file }) => file)) {
      onProgress?.({ stage: "Ranking survivors", done: ranked.size, total: mutants.length });
      helper.send({ path, patches: inFile.map((m) => [m.start, m.end, m.replacement]) });
      const { ranks } = await helper.expect(replySchema);
      for (const [index, { fingerprint }] of inFile.entries()) {
        if (ranks) ranked.set(fingerprint, ranks[index] ?? UNRANKED);
      }
    }
    return ranked;
  });
}
