import { type Candidate, candidateSchema } from "../model/evidence.js";
import {
  type Baseline,
  baselineSchema,
  type HistoryEntry,
  historyEntrySchema,
  type RunRecord,
  runRecordSchema,
} from "../model/run.js";
import { type LoadedModule, loadedModuleSchema } from "../model/structure.js";
import { type FileUse, fileUseSchema } from "../model/suite.js";
import { openDatabase, openScratchDatabase } from "./database.js";
import { Document, parseStored } from "./documents.js";
import { KeyedTable } from "./keyed-table.js";
import { MutantTable } from "./mutant-table.js";
import { SourceTable } from "./source-table.js";
import type { Database } from "./sqlite.js";

const KEPT_RUNS = 1000;

/** A project's results, in `.mutsieve/results.db`. */
export class Store {
  readonly database: Database;
  readonly sources: SourceTable;
  readonly mutants: MutantTable;
  /** How the tests use each file, and the Python files that they load, as of the baseline. */
  readonly uses: KeyedTable<FileUse>;
  readonly modules: KeyedTable<LoadedModule>;
  /** Mutants that have passed their own tests, and wait for the whole suite. */
  readonly candidates: KeyedTable<Candidate>;
  readonly run: Document<RunRecord>;
  readonly baseline: Document<Baseline>;

  /** A store with no project is kept in memory. */
  constructor(root?: string) {
    this.database = root === undefined ? openScratchDatabase() : openDatabase(root);
    this.sources = new SourceTable(this.database);
    this.mutants = new MutantTable(this.database);
    this.uses = new KeyedTable(this.database, "uses", "path", fileUseSchema);
    this.modules = new KeyedTable(this.database, "modules", "path", loadedModuleSchema);
    this.candidates = new KeyedTable(this.database, "candidates", "fingerprint", candidateSchema);
    this.run = new Document(this.database, "run", runRecordSchema);
    this.baseline = new Document(this.database, "baseline", baselineSchema);
  }

  /** All of `work` is stored, or none of it. */
  transaction<T>(work: () => T): T {
    return this.database.transaction(work);
  }

  /** Drops what the baseline recorded, which does not describe verdicts that come from elsewhere. */
  forgetEvidence(): void {
    for (const table of [this.uses, this.modules, this.candidates]) table.clear();
  }

  addToHistory(entry: HistoryEntry): void {
    const { lastInsertRowid } = this.database
      .prepare("INSERT INTO runs (value) VALUES (?)")
      .run(JSON.stringify(entry));
    this.database
      .prepare("DELETE FROM runs WHERE number <= ?")
      .run(Number(lastInsertRowid) - KEPT_RUNS);
  }

  /** Finished runs, oldest first. */
  history(): HistoryEntry[] {
    const rows = this.database
      .prepare<[], { value: string }>("SELECT value FROM runs ORDER BY number")
      .all();
    return rows.map(({ value }) => parseStored(value, historyEntrySchema));
  }

  close(): void {
    this.database.close();
  }
}

export async function withStore<T>(
  root: string | undefined,
  work: (store: Store) => Promise<T> | T,
): Promise<T> {
  const store = new Store(root);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}

/** Gives `work` a temporary store, for verdicts that are not to be kept. */
export function withScratchStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
  return withStore(undefined, work);
}
