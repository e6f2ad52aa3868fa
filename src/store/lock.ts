import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Context } from "../model/context.js";
import { errorCode, throwIfAborted } from "../model/errors.js";
import { type Database, ensureStoreFolder, openSqlite } from "./database.js";

const RETRY_MS = 100;

function tryLock(root: string): Database | undefined {
  const path = join(ensureStoreFolder(root), "lock");
  const lock = openSqlite(path, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    if (existsSync(path)) return lock; // `clean` may have removed it meanwhile.
  } catch (error) {
    if (errorCode(error) !== "SQLITE_BUSY") {
      lock.close();
      throw error;
    }
  }
  lock.close();
  return undefined;
}

/**
 * Runs `work` as the project's only writer. The lock is SQLite's file lock, which the operating
 * system releases when its owner dies.
 */
export async function withLock<T>(
  root: string,
  context: Context,
  work: () => Promise<T>,
): Promise<T> {
  let lock = tryLock(root);
  if (!lock)
    context.onNotice?.("Another mutsieve is working on this project. Waiting for it to finish.");
  while (!lock) {
    context.onProgress?.({ stage: "Waiting for another mutsieve" });
    await delay(RETRY_MS);
    throwIfAborted(context.signal);
    lock = tryLock(root);
  }
  try {
    return await work();
  } finally {
    lock.close();
  }
}
