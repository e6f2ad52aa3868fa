import { closeSync, copyFileSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { differingKeys } from "../model/collections.js";
import { digest } from "../model/digest.js";
import { Database } from "../store/sqlite.js";
import { isFile, remove } from "../system/files.js";
import { quoted } from "./catalog.js";

const HEADER = "SQLite format 3";
/** In the temporary folder. `databases/sqlite.py` puts each outside file's copy here, by its own path. */
export const SQLITE_COPIES = ".mutsieve-databases";

export function isSqlite(path: string): boolean {
  if (!isFile(path)) return false;
  const [descriptor, header] = [openSync(path, "r"), Buffer.alloc(HEADER.length)];
  readSync(descriptor, header);
  closeSync(descriptor);
  return header.toString() === HEADER;
}

/** By table, a digest of its rows. It reads a copy, since SQLite writes beside a file that it opens. */
function tablesOf(path: string, scratch: string): Record<string, string> {
  if (!isSqlite(path)) return {};
  for (const suffix of ["", "-wal", "-shm"]) remove(scratch + suffix);
  for (const suffix of ["", "-wal"])
    if (isFile(path + suffix)) copyFileSync(path + suffix, scratch + suffix);
  const database = new Database(scratch);
  const texts = (sql: string, ...given: string[]) =>
    database
      .prepare<string[], string>(sql)
      .pluck()
      .all(...given);
  const rowsOf = (table: string) => {
    const columns = texts("select name from pragma_table_info(?)", table);
    return texts(
      `select ${columns.map((each) => `quote(${quoted(each)})`).join(" || ',' || ")} from ${quoted(table)}`,
    );
  };
  try {
    const tables = texts(
      "select name from sqlite_master where type = 'table' and rootpage > 0 and name not like 'sqlite_%'",
    );
    return Object.fromEntries(tables.map((table) => [table, digest(rowsOf(table).sort())]));
  } catch {
    return {}; // A test has damaged the file.
  } finally {
    database.close();
  }
}

/** The tables of a SQLite file whose rows are others in its copy. None, if it is no such file. */
export function changedSqliteTables(
  original: string,
  copy: string,
  scratchFolder: string,
): string[] {
  const scratch = join(scratchFolder, "compared.db");
  return isSqlite(original)
    ? differingKeys(tablesOf(original, scratch), tablesOf(copy, scratch))
    : [];
}
