import { outlineSchema, type SourceFile } from "../model/outline.js";
import { type FileUse, fileUseSchema, unusedFile } from "../model/suite.js";
import type { Database } from "./database.js";
import { parseStored } from "./documents.js";

export interface FileVersion {
  path: string;
  digest: string;
  /** What made its mutants. `null` when no run has needed them yet. */
  generator: string | null;
}

/** The source files that the stored mutants are patches to, and how the tests use them. */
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

  use(path: string): FileUse {
    const row = this.database
      .prepare<[string], { value: string }>("SELECT value FROM uses WHERE path = ?")
      .get(path);
    return row ? parseStored(row.value, fileUseSchema) : unusedFile();
  }

  replaceUses(uses: ReadonlyMap<string, FileUse>): void {
    this.database.exec("DELETE FROM uses");
    const insert = this.database.prepare("INSERT INTO uses VALUES (?, ?)");
    for (const [path, use] of uses) insert.run(path, JSON.stringify(use));
  }
}
