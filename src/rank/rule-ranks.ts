import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import { LOWEST_SCORE, type Rank, type RuleRank, UNRANKED } from "../model/rank.js";
import { RankTable } from "../store/rank-table.js";
import type { Store } from "../store/store.js";
import { CASE_SEEN_IGNORED, isOtherNameDetected, isRecasing } from "./ignored-case.js";
import { applyRules, rulesVersion } from "./rules.js";
import { type Code, uncoveredBlocks } from "./uncovered.js";
import { branchRepresentative, UNTESTED_BRANCH } from "./untested-branch.js";

interface Stored {
  /** A digest of the rules and the sources. Ranks that were stored with another are stale. */
  basis: string;
  ranks: Map<string, RuleRank>;
}

interface Judged extends Code {
  store: Store;
  mutants: readonly JudgedMutant[];
}

type MaybeJudged = Mutant & Pick<JudgedMutant, "verdict">;

/** mutate_only_covered_lines skips the mutants that no test runs. */
function isUnrun({ verdict }: JudgedMutant): boolean {
  return verdict?.status === "noCoverage" || verdict?.status === "skipped";
}

/** The rules' ranks for a store's mutants. They are read on first use, and computed only once. */
export class RuleRanks {
  private readonly table: RankTable;
  private loaded: Stored | undefined;
  private blocks: Map<string, Mutant[]> | undefined;
  private lines: Map<string, JudgedMutant[]> | undefined;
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

  private isCaseSeenIgnored(mutant: MaybeJudged): boolean {
    if (mutant.verdict?.status !== "survived") return false;
    const { text } = this.judged.sources.get(mutant.file);
    if (!isRecasing(text, mutant)) return false;
    const lineOf = ({ file, line }: Mutant) => `${file}:${line}`;
    this.lines ??= groupBy(this.judged.mutants, lineOf);
    return isOtherNameDetected(text, mutant, this.lines.get(lineOf(mutant)) ?? []);
  }

  of(mutant: MaybeJudged): Rank {
    const { inActingBranch, ...rank } = this.alone(mutant);
    if (rank.score >= LOWEST_SCORE.uncertain && this.isCaseSeenIgnored(mutant))
      return CASE_SEEN_IGNORED;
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
