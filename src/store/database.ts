import { existsSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { errorMessage, MutsieveError } from "../model/errors.js";
import { diagnose } from "../system/faults.js";
import { writeAtomically } from "../system/files.js";
import { MIGRATIONS } from "./migrations.js";

export type Database = Sqlite.Database;

export const STORE_FOLDER = ".mutsieve";
const DATABASE_FILE = "results.db";
const BUSY_TIMEOUT_MS = 10_000;

export function openSqlite(path: string, options: Sqlite.Options = {}): Database {
  // Loaded on first use, so that `--help` and the MCP handshake do without the native module.
  const Driver: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");
  try {
    return new Driver(path, options);
  } catch (error) {
    if (!/bindings|NODE_MODULE_VERSION/.test(errorMessage(error))) throw error;
    throw new MutsieveError(
      "The native part of better-sqlite3 is missing, or was built for another version of Node.",
      "Install mutsieve again with this Node and with install scripts allowed, or run `npm rebuild better-sqlite3`.",
    );
  }
}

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
  const version = Number(database.pragma("user_version", { simple: true }));
  if (version <= MIGRATIONS.length) return version;
  throw new MutsieveError(
    `The results in ${STORE_FOLDER}/ come from a newer mutsieve (format ${version}; this one reads up to ${MIGRATIONS.length}).`,
    "Upgrade mutsieve, or run `mutsieve clean` to discard them.",
  );
}

function migrate(database: Database): void {
  if (formatVersion(database) === MIGRATIONS.length) return;
  // Readers keep working while a run writes.
  database.pragma("journal_mode = WAL");
  const upgrade = database.transaction(() => {
    for (const step of MIGRATIONS.slice(formatVersion(database))) database.exec(step);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  upgrade.immediate();
}

function open(root: string): Database {
  ensureStoreFolder(root);
  const database = openSqlite(databasePath(root), { timeout: BUSY_TIMEOUT_MS });
  try {
    migrate(database);
    database.pragma("synchronous = NORMAL");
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
