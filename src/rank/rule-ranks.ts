import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import { type Rank, type RuleRank, UNRANKED } from "../model/rank.js";
import { RankTable } from "../store/rank-table.js";
import type { Store } from "../store/store.js";
import { withNeighbours } from "./neighbours.js";
import { applyRules, rulesVersion } from "./rules.js";
import { type Code, statementOf, uncoveredBlocks } from "./uncovered.js";
import {
  branchRepresentative,
  isPassedOver,
  OTHER_ENVIRONMENT,
  UNTESTED_BRANCH,
} from "./untested-branch.js";

interface Stored {
  /** A digest of the rules and the sources. Ranks that were stored with another are stale. */
  basis: string;
  ranks: Map<string, RuleRank>;
}

interface Judged extends Code {
  store: Store;
  mutants: readonly JudgedMutant[];
}

/** mutate_only_covered_lines skips the mutants that no test runs. */
function isUnrun({ verdict }: JudgedMutant): boolean {
  return verdict?.status === "noCoverage" || verdict?.status === "skipped";
}

/** Ranks from the rules and the verdicts. The rules' part is read on first use, and computed once. */
export class RuleRanks {
  private readonly table: RankTable;
  private loaded: Stored | undefined;
  private blocks: Map<string, Mutant[]> | undefined;
  private files: Map<string, JudgedMutant[]> | undefined;
  private readonly statements = new Map<string, Map<number, JudgedMutant[]>>();
  private readonly representatives = new Map<Mutant[], string | undefined>();

  constructor(
    private readonly judged: Judged,
    private readonly findPython: (context: Context) => Promise<string>,
  ) {
    this.table = new RankTable(judged.store.database);
  }

  private stored(): Stored {
    if (this.loaded) return this.loaded;
    const files = [...this.judged.store.sources.versions().values()];
    const basis = digest(rulesVersion(), ...files.map((file) => [file.path, file.digest]));
    this.loaded = { basis, ranks: this.table.read(basis) };
    return this.loaded;
  }

  /** The mutants of the uncovered block that holds this one, if one does. */
  private blockOf({ fingerprint }: Mutant): Mutant[] | undefined {
    this.blocks ??= new Map(
      uncoveredBlocks(this.judged.mutants.filter(isUnrun), this.judged).flatMap(({ mutants }) =>
        mutants.map((mutant) => [mutant.fingerprint, mutants] as const),
      ),
    );
    return this.blocks.get(fingerprint);
  }

  private alone({ fingerprint }: Mutant): RuleRank {
    return this.stored().ranks.get(fingerprint) ?? UNRANKED;
  }

  private standsForBranch(mutant: Mutant): boolean {
    const block = this.blockOf(mutant);
    if (!block) return false;
    if (!this.representatives.has(block)) {
      const chosen = branchRepresentative(block, (each) => this.alone(each));
      this.representatives.set(block, chosen?.fingerprint);
    }
    return this.representatives.get(block) === mutant.fingerprint;
  }

  /** The mutants of this one's statement. */
  private neighboursOf(mutant: Mutant): JudgedMutant[] {
    const { mutants, sources } = this.judged;
    const statement = (each: Mutant) => statementOf(each, sources)[0];
    this.files ??= groupBy(mutants, ({ file }) => file);
    const inFile =
      this.statements.get(mutant.file) ?? groupBy(this.files.get(mutant.file) ?? [], statement);
    this.statements.set(mutant.file, inFile);
    return inFile.get(statement(mutant)) ?? [];
  }

  of(mutant: Mutant): Rank {
    const { inActingBranch, fixedBranch, ...rank } = this.alone(mutant);
    if (fixedBranch && isPassedOver(fixedBranch, this.judged.coverage?.use(mutant.file)))
      return rank.score > OTHER_ENVIRONMENT.score ? OTHER_ENVIRONMENT : rank;
    if (rank.tier === "material") return withNeighbours(rank, mutant, this.neighboursOf(mutant));
    return inActingBranch && this.standsForBranch(mutant) ? UNTESTED_BRANCH : rank;
  }

  /** Starts Python only if one of `mutants` has no rank yet. */
  async ensure(mutants: readonly Mutant[], context: Context): Promise<void> {
    const { basis, ranks } = this.stored();
    const isMissing = ({ fingerprint }: Mutant) => !ranks.has(fingerprint);
    // An uncovered mutant's rank depends on the others of its block.
    const blocks = new Set(mutants.filter(isMissing).map((each) => this.blockOf(each) ?? [each]));
    const missing = [...blocks].flat().filter(isMissing);
    if (missing.length === 0) return;
    const { sources } = this.judged.store;
    const files = [...sources.versions().keys()].flatMap((path) => sources.read(path) ?? []);
    const computed = await applyRules(await this.findPython(context), files, missing, context);
    this.table.write(basis, computed);
    for (const [fingerprint, rank] of computed) ranks.set(fingerprint, rank);
    this.representatives.clear();
  }
}
