import type { Mutant } from "../model/mutant.js";
import { type FunctionOutline, functionAt, type SourceFile } from "../model/outline.js";
import { patchDiff } from "../model/patch.js";
import { SourceText } from "../model/source-text.js";
import type { SourceTable } from "./source-table.js";

export interface Source extends SourceFile {
  lines: SourceText;
}

/** The stored sources, each read once. */
export class Sources {
  private readonly loaded = new Map<string, Source>();

  constructor(private readonly table: Pick<SourceTable, "read">) {}

  get(path: string): Source {
    const known = this.loaded.get(path);
    if (known) return known;
    const file = this.table.read(path);
    if (!file) throw new Error(`the store has mutants but no source for ${path}`);
    const source = { ...file, lines: new SourceText(file.text) };
    this.loaded.set(path, source);
    return source;
  }

  functionOf(mutant: Mutant): FunctionOutline | undefined {
    return functionAt(this.get(mutant.file).outline, mutant.line);
  }

  diff(mutant: Mutant): string {
    return patchDiff(this.get(mutant.file).lines, mutant);
  }
}
