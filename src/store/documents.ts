import type { z } from "zod";
import { MutsieveError } from "../model/errors.js";
import type { Database } from "./sqlite.js";

/** Parses JSON from the store. */
export function parseStored<T>(text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new MutsieveError(
      "The results in .mutsieve/ are damaged.",
      "Run `mutsieve clean` to discard them, then run again.",
    );
  }
}

/** One JSON value in the store, checked as it is read. */
export class Document<T> {
  constructor(
    private readonly database: Database,
    private readonly key: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  read(): T | undefined {
    const row = this.database
      .prepare<[string], { value: string }>("SELECT value FROM documents WHERE key = ?")
      .get(this.key);
    return row && parseStored(row.value, this.schema);
  }

  write(value: T): void {
    this.database
      .prepare("REPLACE INTO documents VALUES (?, ?)")
      .run(this.key, JSON.stringify(value));
  }

  remove(): void {
    this.database.prepare("DELETE FROM documents WHERE key = ?").run(this.key);
  }
}
