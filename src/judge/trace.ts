import { compareText } from "../model/collections.js";
import { ANY_FUNCTION, type Trace } from "../model/evidence.js";
import { functionNameAt, type LoadedModule } from "../model/structure.js";
import type { Outcome } from "./outcome.js";

/** Gathers what a mutant's runs used, by the names of functions, which outlast edits. */
export class TraceBuilder {
  private readonly variables = new Set<string>();
  private readonly called = new Map<string, Set<string>>();
  private readonly read = new Set<string>();
  private isComplete = true;

  constructor(private readonly modules: ReadonlyMap<string, LoadedModule>) {}

  add({ trace }: Pick<Outcome, "trace">): this {
    this.isComplete &&= Boolean(trace);
    for (const [path, lines] of Object.entries(trace?.called ?? {})) {
      const names = this.called.get(path) ?? new Set();
      const { structure } = this.modules.get(path) ?? {};
      for (const line of lines)
        names.add(line < 0 ? ANY_FUNCTION : functionNameAt(structure, line));
      this.called.set(path, names);
    }
    for (const path of trace?.read ?? []) this.read.add(path);
    for (const name of trace?.variables ?? []) this.variables.add(name);
    return this;
  }

  /** Absent if a run may have used more than was seen. */
  build(): Trace | undefined {
    if (!this.isComplete) return undefined;
    const files = [...this.called].sort(([a], [b]) => compareText(a, b));
    const called = Object.fromEntries(files.map(([path, names]) => [path, [...names].sort()]));
    return { called, read: [...this.read].sort(), variables: [...this.variables].sort() };
  }
}
