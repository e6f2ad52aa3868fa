import { basename, dirname } from "node:path";
import { append } from "../../model/collections.js";
import type { LoadedModule, Structure, Unit } from "../../model/structure.js";

/** How two versions of a Python file differ. An edited unit is both removed and added. */
export interface Edit {
  removed: Unit[];
  added: Unit[];
  /** Whether the statements that both have run in another order. */
  isReordered: boolean;
}

export const NO_STRUCTURE: Structure = { units: [], imports: [] };

export function editBetween(before: Structure, after: Structure): Edit {
  const divide = ({ units }: Structure, other: Structure) => {
    const left = new Map<string, number>();
    for (const { digest } of other.units) left.set(digest, (left.get(digest) ?? 0) + 1);
    const [own, common]: [Unit[], string[]] = [[], []];
    for (const unit of units) {
      const count = left.get(unit.digest) ?? 0;
      left.set(unit.digest, count - 1);
      if (count > 0) common.push(unit.digest);
      else own.push(unit);
    }
    return { own, order: common.join() };
  };
  const [old, current] = [divide(before, after), divide(after, before)];
  return { removed: old.own, added: current.own, isReordered: old.order !== current.order };
}

/** The last part of the name by which a file is imported. */
export function moduleName(path: string): string {
  return basename(path) === "__init__.py" ? basename(dirname(path)) : basename(path, ".py");
}

/** Which files import which. It goes by names alone, and so may see an import where there is none. */
export class ImportGraph {
  private readonly importers = new Map<string, string[]>();
  private readonly byName = new Map<string, string[]>();
  private readonly imports = new Map<string, string[]>();

  constructor(modules: Iterable<[string, LoadedModule]>) {
    for (const [path, { structure = NO_STRUCTURE }] of modules) {
      append(this.byName, moduleName(path), path);
      for (const name of structure.imports) {
        append(this.importers, name, path);
        append(this.imports, path, name);
      }
    }
  }

  /** A file, and all that import it, directly or not. */
  dependentsOf(path: string): string[] {
    const found = new Set([path]);
    for (const each of found)
      for (const importer of this.importers.get(moduleName(each)) ?? []) found.add(importer);
    return [...found];
  }

  importedBy(path: string): string[] {
    return (this.imports.get(path) ?? []).flatMap((name) => this.byName.get(name) ?? []);
  }
}
