import { type RuleRank, ruleRankSchema } from "../model/rank.js";
import { parseStored } from "./documents.js";
import type { Database } from "./sqlite.js";

/** What the rules say of each survivor. `basis` is a digest of the rules and the code they read. */
export class RankTable {
  constructor(private readonly database: Database) {}

  /** The stored ranks, by the mutant's fingerprint. */
  read(basis: string): Map<string, RuleRank> {
    const rows = this.database
      .prepare<[string], [string, string]>("SELECT fingerprint, value FROM ranks WHERE basis = ?")
      .raw()
      .all(basis);
    // Most rows repeat another's value, and checking each one would double the time to answer.
    const parsed = new Map<string, RuleRank>();
    return new Map(
      rows.map(([fingerprint, value]) => {
        const rank = parsed.get(value) ?? parseStored(value, ruleRankSchema);
        parsed.set(value, rank);
        return [fingerprint, rank];
      }),
    );
  }

  /** Stores ranks, and drops the rows of any other basis. */
  write(basis: string, ranks: ReadonlyMap<string, RuleRank>): void {
    const insert = this.database.prepare("REPLACE INTO ranks VALUES (?, ?, ?)");
    this.database.transaction(() => {
      this.database.prepare("DELETE FROM ranks WHERE basis != ?").run(basis);
      for (const [fingerprint, rank] of ranks) insert.run(fingerprint, basis, JSON.stringify(rank));
    });
  }
}
