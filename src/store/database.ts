import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { MutsieveError } from "../model/errors.js";
import { diagnose } from "../system/faults.js";
import { writeAtomically } from "../system/files.js";
import { MIGRATIONS } from "./migrations.js";
import { Database } from "./sqlite.js";

export const STORE_FOLDER = ".mutsieve";
const DATABASE_FILE = "results.db";
const BUSY_TIMEOUT_MS = 10_000;

export function ensureStoreFolder(root: string): string {
  const folder = join(root, STORE_FOLDER);
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, ".gitignore"))) writeAtomically(join(folder, ".gitignore"), "*\n");
  return folder;
}

export function databasePath(root: string): string {
  return join(root, STORE_FOLDER, DATABASE_FILE);
}

function formatVersion(database: Database): number {
  const version = Number(database.prepare("PRAGMA user_version").pluck().get());
  if (version <= MIGRATIONS.length) return version;
  throw new MutsieveError(
    `The results in ${STORE_FOLDER}/ come from a newer mutsieve (format ${version}; this one reads up to ${MIGRATIONS.length}).`,
    "Upgrade mutsieve, or run `mutsieve clean` to discard them.",
  );
}

function migrate(database: Database): void {
  if (formatVersion(database) === MIGRATIONS.length) return;
  // Readers keep working while a run writes.
  database.exec("PRAGMA journal_mode = WAL");
  database.transaction(() => {
    for (const step of MIGRATIONS.slice(formatVersion(database))) database.exec(step);
    database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

function open(root: string): Database {
  ensureStoreFolder(root);
  const database = new Database(databasePath(root), { timeout: BUSY_TIMEOUT_MS });
  try {
    migrate(database);
    database.exec("PRAGMA synchronous = NORMAL");
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export function openDatabase(root: string): Database {
  try {
    return open(root);
  } catch (error) {
    throw diagnose(error, { root, store: join(root, STORE_FOLDER) });
  }
}

export function openScratchDatabase(): Database {
  const database = new Database(":memory:", { timeout: 0 });
  migrate(database);
  return database;
}
