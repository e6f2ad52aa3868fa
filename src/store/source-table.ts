import { outlineSchema, type SourceFile } from "../model/outline.js";
import { parseStored } from "./documents.js";
import type { Database } from "./sqlite.js";

export interface FileVersion {
  path: string;
  digest: string;
  /** What made its mutants. `null` when no run has needed them yet. */
  generator: string | null;
}

/** The source files that the stored mutants are patches to. */
export class SourceTable {
  constructor(private readonly database: Database) {}

  versions(): Map<string, FileVersion> {
    const rows = this.database
      .prepare<[], FileVersion>("SELECT path, digest, generator FROM files ORDER BY path")
      .all();
    return new Map(rows.map((row) => [row.path, row]));
  }

  read(path: string): SourceFile | undefined {
    const row = this.database
      .prepare<[string], { digest: string; text: string; outline: string }>(
        "SELECT digest, text, outline FROM files WHERE path = ?",
      )
      .get(path);
    return (
      row && {
        path,
        digest: row.digest,
        text: row.text,
        outline: parseStored(row.outline, outlineSchema),
      }
    );
  }

  write({ path, digest, text, outline }: SourceFile, generator: string | null): void {
    this.database
      .prepare("REPLACE INTO files VALUES (?, ?, ?, ?, ?)")
      .run(path, digest, generator, text, JSON.stringify(outline));
  }

  remove(path: string): void {
    this.database.prepare("DELETE FROM files WHERE path = ?").run(path);
  }
}
