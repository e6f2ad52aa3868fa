import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import type { Mutant } from "../model/mutant.js";
import { type Rank, UNRANKED } from "../model/rank.js";
import { RankTable } from "../store/rank-table.js";
import type { Store } from "../store/store.js";
import { applyRules, rulesVersion } from "./rules.js";

interface Stored {
  /** A digest of the rules and the sources. Ranks that were stored with another are stale. */
  basis: string;
  ranks: Map<string, Rank>;
}

/** The rules' ranks for a store's mutants. They are read on first use, and computed only once. */
export class RuleRanks {
  private readonly table: RankTable;
  private loaded: Stored | undefined;

  constructor(
    private readonly store: Store,
    private readonly findPython: (context: Context) => Promise<string>,
  ) {
    this.table = new RankTable(store.database);
  }

  private stored(): Stored {
    if (this.loaded) return this.loaded;
    const files = [...this.store.sources.versions().values()];
    const basis = digest(rulesVersion(), ...files.map((file) => [file.path, file.digest]));
    this.loaded = { basis, ranks: this.table.read(basis) };
    return this.loaded;
  }

  of({ fingerprint }: Mutant): Rank {
    return this.stored().ranks.get(fingerprint) ?? UNRANKED;
  }

  /** Starts Python only if one of `mutants` has no rank yet. */
  async ensure(mutants: readonly Mutant[], context: Context): Promise<void> {
    const { basis, ranks } = this.stored();
    const missing = mutants.filter(({ fingerprint }) => !ranks.has(fingerprint));
    if (missing.length === 0) return;
    const { sources } = this.store;
    const files = [...sources.versions().keys()].flatMap((path) => sources.read(path) ?? []);
    const computed = await applyRules(await this.findPython(context), files, missing, context);
    this.table.write(basis, computed);
    for (const [fingerprint, rank] of computed) ranks.set(fingerprint, rank);
  }
}
