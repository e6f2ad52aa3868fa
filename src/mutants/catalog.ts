import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import type { Mutant } from "../model/mutant.js";
import { CUSTOM, operatorOf } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import type { NotMutated } from "../model/run.js";
import { readOutlines } from "../project/outlines.js";
import type { Project } from "../project/project.js";
import type { Store } from "../store/store.js";
import { covers } from "./generator.js";

/** Begins the reason for a function that only the operator `skipped` mutates. */
export const LEFT_OUT = "mutmut leaves out";

/** A project's sources and their mutants, brought up to date in memory and then stored at once. */
export class Catalog {
  private readonly remade = new Map<string, { mutants: readonly Mutant[]; generator: string }>();

  private constructor(
    private readonly store: Store,
    readonly files: SourceFile[],
    /** The sources as they are stored. */
    readonly previous: ReadonlyMap<string, SourceFile>,
    private notMutatedSoFar: NotMutated[],
  ) {}

  /** Parses the sources in `folder` that differ from the stored ones. */
  static async read(
    project: Project,
    folder: string,
    store: Store,
    context: Context,
  ): Promise<Catalog> {
    const stored = [...store.sources.versions().keys()].flatMap(
      (path) => store.sources.read(path) ?? [],
    );
    const previous = new Map(stored.map((file) => [file.path, file]));
    const isUnchanged = (path: string) => previous.get(path)?.digest === project.snapshot[path];
    const { sources } = project.layout;
    const { files, problems } = await readOutlines(
      project,
      folder,
      sources.filter((path) => !isUnchanged(path)),
      context,
    );
    const parsed = new Map(files.map((file) => [file.path, file]));
    const current = sources.flatMap(
      (path) => (isUnchanged(path) ? previous : parsed).get(path) ?? [],
    );
    const known = (store.run.read()?.notMutated ?? []).filter(
      ({ file }) => isUnchanged(file) && sources.includes(file),
    );
    return new Catalog(store, current, previous, [
      ...known,
      ...problems.map(({ path, problem }) => ({ file: path, reason: problem })),
    ]);
  }

  get notMutated(): NotMutated[] {
    return this.notMutatedSoFar;
  }

  /** The files with no stored mutants from `generator`, or from any generator if none is given. */
  lacking(files: readonly SourceFile[], generator?: string): SourceFile[] {
    const versions = this.store.sources.versions();
    return files.filter(({ path, digest: current }) => {
      if (this.remade.has(path)) return false;
      const stored = versions.get(path);
      return (
        stored?.digest !== current ||
        stored.generator === null ||
        (generator !== undefined && !covers(stored.generator, generator))
      );
    });
  }

  /** The mutants of files that lack none. */
  mutantsOf(files: readonly SourceFile[]): Mutant[] {
    const stored = groupBy(this.store.mutants.all(), ({ file }) => file);
    return files.flatMap(({ path }) => this.remade.get(path)?.mutants ?? stored.get(path) ?? []);
  }

  setMutants(
    mutants: ReadonlyMap<string, readonly Mutant[]>,
    generator: string,
    failures: NotMutated[] = [],
  ): void {
    for (const [path, each] of mutants) this.remade.set(path, { mutants: each, generator });
    const outOfReach = this.files
      .filter(({ path }) => mutants.has(path))
      .flatMap(({ path, outline }) =>
        outline.outOfReach.map(({ name, line }) => ({
          file: path,
          line,
          reason: `${LEFT_OUT} ${name}, which is in a block or a nested class`,
        })),
      );
    this.notMutatedSoFar = [
      ...this.notMutatedSoFar.filter(({ file }) => !mutants.has(file)),
      ...failures,
      ...outOfReach,
    ];
  }

  /** Replaces the user's own mutants, in every file that has its other mutants. */
  setCustom(custom: readonly Mutant[], unfit: NotMutated[]): void {
    this.notMutatedSoFar.push(...unfit);
    const byFile = groupBy(custom, ({ file }) => file);
    const paths = new Set([...byFile.keys(), ...this.store.mutants.filesWith(CUSTOM)]);
    const files = this.files.filter(({ path }) => paths.has(path));
    const lacking = new Set(this.lacking(files));
    const versions = this.store.sources.versions();
    const mutated = files.filter((file) => !lacking.has(file));
    const known = groupBy(mutated.length > 0 ? this.mutantsOf(mutated) : [], ({ file }) => file);
    for (const { path } of mutated) {
      const others = (known.get(path) ?? []).filter((each) => operatorOf(each) !== CUSTOM);
      const generator = (this.remade.get(path) ?? versions.get(path))?.generator ?? "";
      this.remade.set(path, { mutants: [...others, ...(byFile.get(path) ?? [])], generator });
    }
  }

  /** Call it in a transaction. */
  save(): void {
    const { sources, mutants } = this.store;
    const current = new Set(this.files.map(({ path }) => path));
    for (const path of [...this.previous.keys()].filter((each) => !current.has(each))) {
      sources.remove(path);
      mutants.replaceFile(path, []);
    }
    for (const file of this.files) {
      const remade = this.remade.get(file.path);
      if (!remade && this.previous.get(file.path) === file) continue;
      sources.write(file, remade?.generator ?? null);
      mutants.replaceFile(file.path, remade?.mutants ?? []);
    }
    mutants.dropOrphanedVerdicts();
    // The remade mutants are stored now, so their memory can be freed before the run goes on.
    this.remade.clear();
  }
}
