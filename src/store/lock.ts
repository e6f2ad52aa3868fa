import { existsSync, lstatSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Context } from "../model/context.js";
import { errorCode, throwIfAborted } from "../model/errors.js";
import { diagnose } from "../system/faults.js";
import { remove } from "../system/files.js";
import { ensureStoreFolder, STORE_FOLDER } from "./database.js";
import { Database } from "./sqlite.js";

const RETRY_MS = 100;

function lockFile(path: string): Database | undefined {
  const lock = new Database(path, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY");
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

/** The file holds no data, so a damaged one is emptied. That keeps any lock on it in force. */
function lockMended(path: string): Database | undefined {
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) remove(path);
  try {
    return lockFile(path);
  } catch (error) {
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(errorCode(error) ?? "")) throw error;
    truncateSync(path);
    return lockFile(path);
  }
}

function tryLock(root: string): Database | undefined {
  try {
    return lockMended(join(ensureStoreFolder(root), "lock"));
  } catch (error) {
    throw diagnose(error, { root, store: join(root, STORE_FOLDER) });
  }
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
