import { type FSWatcher, watch } from "node:fs";
import { errorCode, MutsieveError } from "../model/errors.js";

/** An editor's save, or a checkout, is several events in a row. */
const SETTLE_MS = 100;

function watchFolder(folder: string, onEvent: () => void): FSWatcher[] {
  try {
    return [watch(folder, onEvent).on("error", onEvent)];
  } catch (error) {
    if (["ENOENT", "EACCES"].includes(errorCode(error) ?? "")) return [];
    if (!["ENOSPC", "EMFILE"].includes(errorCode(error) ?? "")) throw error;
    throw new MutsieveError(
      `The system's limit on watched folders was reached at ${folder}.`,
      "List folders that the tests do not need in do_not_copy under [tool.mutsieve], or on Linux raise fs.inotify.max_user_watches and max_user_instances.",
    );
  }
}

/** Watches just the folders that it is given. A recursive watch would take in every environment. */
export class FolderWatcher {
  private folders = new Set<string>();
  private watchers: FSWatcher[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onChange: () => void) {}

  /** Every watch is made anew, since a folder may have been replaced by one of the same name. */
  follow(folders: readonly string[]): void {
    const earlier = this.watchers;
    this.watchers = [];
    try {
      for (const folder of folders) this.watchers.push(...watchFolder(folder, () => this.notice()));
    } finally {
      for (const watcher of earlier) watcher.close();
    }
    // A new folder may have changed before it was watched.
    if (folders.some((folder) => !this.folders.has(folder))) this.notice();
    this.folders = new Set(folders);
  }

  /** Later events do not put the call off, so a file that is always being written hides nothing. */
  private notice(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.onChange();
    }, SETTLE_MS);
  }

  close(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.close();
  }
}
