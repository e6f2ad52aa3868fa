import { createRequire } from "node:module";
import type { DatabaseSync, DatabaseSyncInstance } from "@photostructure/sqlite";

/** Text is cut at its first NUL, which neither Python source nor JSON can hold. */
type Value = string | number | null;
type NativeStatement = ReturnType<DatabaseSyncInstance["prepare"]>;

/**
 * Node's own SQLite where it is past its experimental stage, and elsewhere a prebuilt copy of the
 * same module, whose 1.x line is the last for Node 20. The wheel always has such a Node, so it
 * carries no native code.
 */
export function driverFor(nodeVersion: string): string {
  const [major = 0, minor = 0] = nodeVersion.split(".").map(Number);
  return major >= 26 || (major === 24 && minor >= 15) ? "node:sqlite" : "@photostructure/sqlite";
}

/** A prepared statement, with the types of its parameters and its rows. */
export class Statement<Parameters extends Value[] = Value[], Row = unknown> {
  private isPlucked = false;

  constructor(private readonly native: NativeStatement) {}

  /** Makes each row an array. */
  raw(): this {
    this.native.setReturnArrays(true);
    return this;
  }

  /** Makes each row the value of its first column. */
  pluck(): this {
    this.isPlucked = true;
    return this.raw();
  }

  run(...parameters: Parameters): { lastInsertRowid: number | bigint } {
    return this.native.run(...parameters);
  }

  get(...parameters: Parameters): Row | undefined {
    const row = this.native.get(...parameters);
    return this.isPlucked ? row?.[0] : row;
  }

  all(...parameters: Parameters): Row[] {
    const rows = this.native.all(...parameters);
    return this.isPlucked ? rows.map((row) => row[0]) : rows;
  }

  *iterate(...parameters: Parameters): Generator<Row> {
    for (const row of this.native.iterate(...parameters)) yield this.isPlucked ? row[0] : row;
  }
}

/** A connection to an SQLite file. `timeout` is how many milliseconds it waits for a lock. */
export class Database {
  private readonly native: DatabaseSyncInstance;

  constructor(path: string, { timeout = 5000 } = {}) {
    // Loaded on first use, so that `--help` and the MCP handshake do without it.
    const driver: { DatabaseSync: typeof DatabaseSync } = createRequire(import.meta.url)(
      driverFor(process.versions.node),
    );
    this.native = new driver.DatabaseSync(path, { timeout });
  }

  prepare<Parameters extends Value[] = Value[], Row = unknown>(
    sql: string,
  ): Statement<Parameters, Row> {
    return new Statement(this.native.prepare(sql));
  }

  exec(sql: string): void {
    this.native.exec(sql);
  }

  /** All that `work` writes is stored, or none of it. Transactions may nest. */
  transaction<T>(work: () => T): T {
    const [begin, commit, rollBack] = this.native.isTransaction
      ? (["SAVEPOINT nested", "RELEASE nested", "ROLLBACK TO nested; RELEASE nested"] as const)
      : (["BEGIN IMMEDIATE", "COMMIT", "ROLLBACK"] as const);
    this.exec(begin);
    try {
      const result = work();
      this.exec(commit);
      return result;
    } catch (error) {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
      if (this.native.isTransaction) this.exec(rollBack);
      throw error;
    }
  }

  close(): void {
    if (!this.native.isOpen) return;
    // The prebuilt module holds the file until its statements are garbage collected. With the log
    // emptied, the file can be copied or replaced meanwhile.
    try {
      this.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // As when SQLite's own last checkpoint fails, the log keeps the data.
    }
    this.native.close();
  }
}
