import type { z } from "zod";
import { parseStored } from "./documents.js";
import type { Database, Statement } from "./sqlite.js";

/** A table of JSON values by key, each checked as it is read. The names are the code's own. */
export class KeyedTable<T> {
  private writeStatement: Statement | undefined;

  constructor(
    private readonly database: Database,
    private readonly table: string,
    private readonly key: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  read(key: string): T | undefined {
    const query = `SELECT value FROM ${this.table} WHERE ${this.key} = ?`;
    const value = this.database.prepare<[string], string>(query).pluck().get(key);
    return value === undefined ? undefined : parseStored(value, this.schema);
  }

  all(): Map<string, T> {
    const query = `SELECT ${this.key}, value FROM ${this.table}`;
    const rows = this.database.prepare<[], [string, string]>(query).raw().all();
    return new Map(rows.map(([key, value]) => [key, parseStored(value, this.schema)]));
  }

  write(key: string, value: T): void {
    this.writeStatement ??= this.database.prepare(`REPLACE INTO ${this.table} VALUES (?, ?)`);
    this.writeStatement.run(key, JSON.stringify(value));
  }

  remove(key: string): void {
    this.database.prepare(`DELETE FROM ${this.table} WHERE ${this.key} = ?`).run(key);
  }

  clear(): void {
    this.database.exec(`DELETE FROM ${this.table}`);
  }

  replaceAll(values: ReadonlyMap<string, T>): void {
    this.clear();
    for (const [key, value] of values) this.write(key, value);
  }
}
