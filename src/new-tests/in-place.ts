import { groupBy, unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import type { Mutant } from "../model/mutant.js";
import { testFamily } from "../model/suite.js";
import type { Edit } from "../model/witness.js";
import { quotedTail } from "../model/wording.js";
import type { EditedFile, Editor } from "./edited-files.js";
import type { KillingFile, MutantFiles } from "./killing-tests.js";
import { isInFile } from "./prover.js";
import { testsFail } from "./runner.js";
import { type RunRequest, rowsProblem, type TestRun, type TestRunner } from "./test-run.js";

/** Working copies fix the order of sets, and the user's own runs do not. */
const OTHER_HASH_SEED = 1;

export interface EditProposal {
  mutant: Mutant;
  edit: Edit;
  /** The id of the test that gets an assertion. Absent if the edit adds a test. */
  test?: string;
}

const editKey = ({ edit }: EditProposal) => JSON.stringify(edit);

/** Keeps few edits of existing test files, which pass on the original and kill the most. */
export class InPlaceTests {
  /** Why a mutant's edit was not kept. */
  readonly refusals = new Map<Mutant, string>();
  /** Runs that have the very same contents share the start of the tests. */
  private readonly contents = new WeakMap<EditedFile[], RunRequest["files"]>();
  /** Those that the suite leaves changed with no edit. */
  private usualTables: string[] | undefined;

  constructor(
    private readonly runner: TestRunner,
    private readonly editor: Editor,
    private readonly mutatedFile: MutantFiles["mutatedFile"],
    private readonly context: Context,
  ) {}

  /** The ids of the tests that these edits change or add. */
  private idsOf(files: EditedFile[], { edit, test }: EditProposal, among: string[]): string[] {
    const name = files.find(({ path }) => path === edit.file)?.names.get(edit);
    const isOwn = (id: string) =>
      test ? testFamily(id) === testFamily(test) : testFamily(id).endsWith(`::${name}`);
    return among.filter((id) => isInFile(id, edit.file) && isOwn(id));
  }

  private idsOfAll(files: EditedFile[], kept: EditProposal[], among: string[]): string[] {
    return unique(kept.flatMap((each) => this.idsOf(files, each, among)));
  }

  private run(files: EditedFile[], how: Partial<RunRequest>, mutant?: Mutant): Promise<TestRun> {
    const contents =
      this.contents.get(files) ?? new Map(files.map(({ path, content }) => [path, content.after]));
    this.contents.set(files, contents);
    return this.runner.run({
      files: contents,
      mutated: mutant && this.mutatedFile(mutant),
      ...how,
    });
  }

  /** The tests of these files that fail on a mutant. One that hangs does not count. */
  private async killersOf(mutant: Mutant, files: EditedFile[], only?: string[]): Promise<string[]> {
    const { failures, timedOut } = await this.run(
      files,
      { fork: true, ...(only && { only }) },
      mutant,
    );
    return failures.slice(0, timedOut ? -1 : undefined).map(({ test }) => test);
  }

  /** Assertions come before new tests. An edit is left out if those before it kill its mutant. */
  private async fewest(proposals: EditProposal[]): Promise<EditProposal[]> {
    const kept: EditProposal[] = [];
    let files: EditedFile[] | undefined;
    const inOrder = proposals.toSorted((a, b) => Number(!a.test) - Number(!b.test));
    const alike = [...groupBy(inOrder, editKey).values()];
    for (const [done, group] of alike.entries()) {
      this.context.onProgress?.({ stage: "Choosing assertions", done, total: alike.length });
      for (const proposal of group) {
        const isNear = kept.some(({ mutant }) => mutant.file === proposal.mutant.file);
        if (isNear) files ??= await this.editor(kept.map(({ edit }) => edit));
        const failed = isNear && files ? await this.killersOf(proposal.mutant, files) : [];
        if (this.idsOfAll(files ?? [], kept, failed).length > 0) continue;
        kept.push(proposal);
        files = undefined;
        break;
      }
    }
    return kept;
  }

  /** Those to blame for a run on the original that went wrong, each with the reason. */
  private blamed(
    run: TestRun,
    files: EditedFile[],
    kept: EditProposal[],
  ): Map<EditProposal, string> {
    const [failure] = run.failures;
    if (!failure) return new Map();
    const output = quotedTail(failure.message, 12).trim();
    const own = kept.filter((each) => this.idsOf(files, each, [failure.test]).length > 0);
    // The last edit is the likeliest to clash with another in the same test, or in the same file.
    const suspects = [own, kept.filter(({ edit }) => isInFile(failure.test, edit.file)), kept];
    const last = suspects.find((each) => each.length > 0)?.slice(-1) ?? [];
    const reason = `It makes ${failure.test || "the suite"} fail:\n${output}`;
    return new Map(last.map((each) => [each, reason]));
  }

  /** The edits whose tests change more tables than the suite does. Absent if the run shows none. */
  private async changingRows(
    run: TestRun,
    files: EditedFile[],
    kept: EditProposal[],
    ids: string[],
  ) {
    if (!run.changedTables?.length) return undefined;
    this.usualTables ??= (await this.run([], { wholeSuite: true })).changedTables ?? [];
    if (!rowsProblem(run, this.usualTables)) return undefined;
    const refused = new Map<EditProposal, string>();
    for (const each of kept) {
      const reason = rowsProblem(
        await this.run(files, { only: this.idsOf(files, each, ids) }),
        this.usualTables,
      );
      if (reason) refused.set(each, reason);
    }
    return refused.size > 0 ? refused : undefined;
  }

  /** Each kept edit with the mutants that its test kills, or the edits that must go. */
  private async attempt(kept: EditProposal[], mutants: Mutant[]) {
    const files = await this.editor(kept.map(({ edit }) => edit));
    const kills = new Map(kept.map((each) => [each, [] as Mutant[]]));
    const control = await this.run(files, { fork: true });
    const ids = control.tests.map(({ id }) => id);
    const only = this.idsOfAll(files, kept, ids);
    // Another test of the file may need the rest of the suite, so that run is left to judge it.
    const failures = control.failures.filter(
      ({ test }) => only.includes(test) || !ids.includes(test) || !control.finished,
    );
    let refused = this.blamed({ ...control, failures }, files, kept);
    if (refused.size > 0) {
      // A test may have failed on the rows that another one has left.
      refused = (await this.changingRows(await this.run(files, {}), files, kept, ids)) ?? refused;
      return { files, kills, refused };
    }
    for (const [done, mutant] of mutants.entries()) {
      const stage = "Trying tests on the mutants";
      this.context.onProgress?.({ stage, done, total: mutants.length });
      const failed = await this.killersOf(mutant, files, only);
      const killers = kept.filter((each) => this.idsOf(files, each, failed).length > 0);
      const killer = killers.find((each) => each.mutant === mutant) ?? killers[0];
      if (killer) kills.get(killer)?.push(mutant);
    }
    const idle = kept.filter((each) => kills.get(each)?.length === 0);
    refused = new Map(idle.map((each) => [each, "It passes on the mutant too."]));
    this.context.onProgress?.({ stage: "Running the suite with the new assertions" });
    for (const how of [{ only, hashSeed: OTHER_HASH_SEED, reverse: true }, { wholeSuite: true }]) {
      const run = refused.size === 0 && (await this.run(files, how));
      if (run)
        refused = (await this.changingRows(run, files, kept, ids)) ?? this.blamed(run, files, kept);
    }
    return { files, kills, refused };
  }

  /** The files to write. They have passed exactly as they are, alone and in the whole suite. */
  async prove(proposals: EditProposal[]): Promise<(KillingFile & EditedFile)[]> {
    const mutants = proposals.map(({ mutant }) => mutant);
    let [kept, isSuiteChecked] = [await this.fewest(proposals), false];
    while (kept.length > 0) {
      const { files, kills, refused } = await this.attempt(kept, mutants);
      if (refused.size === 0) {
        return files.map((file) => {
          const own = kept.filter(({ edit }) => edit.file === file.path);
          const tests = [
            ...groupBy(
              own,
              ({ edit, test }) => test?.replace(/^.*?::/, "") ?? file.names.get(edit) ?? "",
            ),
          ];
          return {
            ...file,
            tests: tests.map(([name, edits]) => ({
              name,
              origin: "witness" as const,
              kills: edits.flatMap((each) => kills.get(each) ?? []),
            })),
          };
        });
      }
      if (!isSuiteChecked) {
        isSuiteChecked = true;
        const { failures } = await this.run([], { wholeSuite: true });
        if (failures.length > 0)
          throw testsFail(failures, "Fix that, then run `mutsieve run` again.");
      }
      for (const [proposal, reason] of refused) {
        for (const { mutant } of proposals.filter((each) => editKey(each) === editKey(proposal)))
          this.refusals.set(mutant, reason);
      }
      // An edit that was left out for a refused one is needed after all.
      kept = await this.fewest(proposals.filter(({ mutant }) => !this.refusals.has(mutant)));
    }
    return [];
  }
}
