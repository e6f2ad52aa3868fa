import { EventEmitter, once } from "node:events";
import { dirname, join } from "node:path";
import { EDITOR_FILE, relevantChanges } from "../judge/plan/changes.js";
import { MutsieveError } from "../model/errors.js";
import { ACCEPTED_FILE } from "../project/accepted-file.js";
import { isSettingsFile } from "../project/config-files.js";
import { type ProjectFiles, readProjectFiles } from "../project/project.js";
import { changedPaths, type Snapshot } from "../project/snapshot.js";
import { isFolder } from "../system/files.js";
import { FolderWatcher } from "../system/folder-watcher.js";

/** The saves in a project that call for another run. */
export class Saves {
  /** What the last run's tests read. Absent after a failure, which any file may mend. */
  touched: readonly string[] | undefined;
  private readonly watcher = new FolderWatcher(() => this.look());
  private readonly events = new EventEmitter<{ look: [] }>();
  private taken: Snapshot = {};
  private files: ProjectFiles | undefined;
  /** The settings could not be read at the last look. */
  private problem: string | undefined;
  private takenProblem: string | undefined;
  private failure: unknown;
  private edited = new AbortController();

  constructor(private readonly root: string) {
    this.watcher.follow([root]);
    this.look();
    this.take();
  }

  private look(): void {
    try {
      this.read();
      if (this.changed().some((path) => path.endsWith(".py"))) this.edited.abort();
    } catch (error) {
      this.failure = error;
    }
    this.events.emit("look");
  }

  private read(): void {
    // Nothing would tell of a new folder in its place.
    if (!isFolder(this.root)) {
      throw new MutsieveError(
        `The project folder ${this.root} was deleted or moved.`,
        "Start `mutsieve watch` again where the project is now.",
      );
    }
    try {
      this.files = readProjectFiles(this.root);
      this.problem = undefined;
    } catch (error) {
      if (!(error instanceof MutsieveError)) throw error;
      this.problem = error.problem;
      return;
    }
    const folders = [...this.files.tree.entries].filter(([, { kind }]) => kind === "folder");
    this.watcher.follow([this.root, ...folders.map(([path]) => join(this.root, path))]);
  }

  private changed(): string[] {
    if (!this.files) return [];
    const touched = new Set(this.touched);
    const suspects = new Set(this.touched ? [] : relevantChanges(this.taken, this.files, []));
    const matters = (path: string) =>
      path.endsWith(".py") ||
      path === ACCEPTED_FILE ||
      isSettingsFile(path) ||
      touched.has(path) ||
      touched.has(dirname(path)) ||
      suspects.has(path);
    return changedPaths(this.taken, this.files.snapshot).filter(
      (path) => !EDITOR_FILE.test(path) && matters(path),
    );
  }

  private take(): string[] {
    const changed = this.changed();
    [this.taken, this.takenProblem] = [this.files?.snapshot ?? {}, this.problem];
    this.edited = new AbortController();
    return changed;
  }

  /** Fires when Python code is saved after `next` last returned. */
  get editSignal(): AbortSignal {
    return this.edited.signal;
  }

  /** The files saved since it last returned. It waits if there are none, and rejects on `signal`. */
  async next(signal: AbortSignal | undefined): Promise<string[]> {
    for (;;) {
      if (this.failure) throw this.failure;
      const isDue = this.edited.signal.aborted || this.problem !== this.takenProblem;
      if (isDue || this.changed().length > 0) return this.take();
      await once(this.events, "look", { signal });
    }
  }

  close(): void {
    this.watcher.close();
  }
}
