import {
  type Baseline,
  baselineSchema,
  type HistoryEntry,
  historyEntrySchema,
  type RunRecord,
  runRecordSchema,
} from "../model/run.js";
import { type Database, openDatabase } from "./database.js";
import { Document, parseStored } from "./documents.js";
import { MutantTable } from "./mutant-table.js";
import { SourceTable } from "./source-table.js";

const KEPT_RUNS = 1000;

/** A project's results, in `.mutsieve/results.db`. */
export class Store {
  readonly database: Database;
  readonly sources: SourceTable;
  readonly mutants: MutantTable;
  readonly run: Document<RunRecord>;
  readonly baseline: Document<Baseline>;

  constructor(root: string) {
    this.database = openDatabase(root);
    this.sources = new SourceTable(this.database);
    this.mutants = new MutantTable(this.database);
    this.run = new Document(this.database, "run", runRecordSchema);
    this.baseline = new Document(this.database, "baseline", baselineSchema);
  }

  /** All of `work` is stored, or none of it. */
  transaction<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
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
  root: string,
  work: (store: Store) => Promise<T> | T,
): Promise<T> {
  const store = new Store(root);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}
