import { lstatSync, mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { z } from "zod";
import { digestBytes } from "../model/digest.js";
import type { Project } from "../project/project.js";
import { listFolder, readJson, remove, writeAtomically } from "../system/files.js";
import type { HelperOptions } from "../system/helper.js";
import type { Environment } from "../system/process.js";
import { Mirror, type Plan, removeForcibly, setTimeFromContent, stampOf } from "./mirror.js";
import { ensureOverlay } from "./overlay.js";

/** Where the processes of a working copy may write. */
export interface GuardPolicy {
  /** Put back after each trial. */
  own: string[];
  /** Never written. */
  protected: string[];
  /** `null` allows, and records, every other place. */
  allowed: string[] | null;
}

const eventSchema = z.tuple([
  z.enum(["dirty", "denied", "created", "changed", "bind", "connect"]),
  z.string(),
]);
export type GuardEvent = { kind: z.infer<typeof eventSchema>[0]; detail: string };

export interface CopySetting {
  project: Project;
  /** The folder for this copy, its interpreter and the files through which we talk to it. */
  home: string;
  /** The pristine copy that this one is restored from. */
  base: string;
  plan: Plan;
  temporary: string;
  toolFolders: string[];
}

/** Variables that would lead a test to the real repository, or change how pytest runs. */
const DROPPED_VARIABLES =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|COV_CORE_.*|COVERAGE_PROCESS_.*|PYTEST_XDIST_.*|PYTEST_CURRENT_TEST|MUTANT_UNDER_TEST|PYTHONHOME|PYTHONINSPECT|FORCE_COLOR)$/;

/** A copy of the project, with an interpreter that imports from it and a temporary folder. */
export class WorkingCopy {
  readonly root: string;
  readonly python: string;
  readonly temporary: string;
  readonly progressPath: string;
  guard: GuardPolicy;
  private readonly mirror: Mirror;
  private readonly eventsPath: string;
  /** What a process that is still running has made, and needs to find again. */
  private held = new Map<string, { stamp: string; content?: Buffer }>();
  private heldTemporaries = new Set<string>();

  constructor(private readonly setting: CopySetting) {
    const { home, project } = setting;
    // pytest takes brackets in a path for a test's parameters.
    this.root = join(home, "tree", basename(project.root).replace(/[[\]:]/g, "_"));
    this.temporary = setting.temporary;
    this.progressPath = join(home, "progress");
    this.eventsPath = join(home, "events");
    const stampsPath = join(home, "stamps.json");
    this.mirror = new Mirror(
      this.root,
      setting.base,
      readJson(stampsPath, z.record(z.string(), z.string())) ?? {},
    );
    this.restore();
    writeAtomically(stampsPath, JSON.stringify(this.mirror.stamps));
    this.python = ensureOverlay(join(home, "env"), project.interpreter);
    remove(join(home, "trace"));
    writeFileSync(this.eventsPath, "");
    writeFileSync(this.progressPath, "");
    this.guard = {
      own: [dirname(this.root), this.temporary],
      protected: [project.root, setting.base],
      allowed: [],
    };
    this.writeControl();
  }

  /** Sets the places outside the copy that processes started from now on may write to. */
  allowWrites(allowed: string[] | null): void {
    if (JSON.stringify(allowed) === JSON.stringify(this.guard.allowed)) return;
    this.guard = { ...this.guard, allowed };
    this.writeControl();
  }

  private writeControl(): void {
    const { project, base, home, toolFolders } = this.setting;
    const control = {
      project: project.root,
      copy: this.root,
      base,
      environments: [
        ...project.tree.environments,
        ...project.interpreter.siteFolders,
        dirname(home),
        ...toolFolders,
      ],
      sources: project.layout.sources,
      importRoots: project.layout.importRoots.map((folder) => join(this.root, folder)),
      siteFolders: project.interpreter.siteFolders,
      toolFolders,
      guard: this.guard,
    };
    writeAtomically(join(home, "control.json"), JSON.stringify(control));
  }

  /** How to start a helper or a command that runs the project's code in this copy. */
  processOptions(variables: Environment = {}): HelperOptions & { env: Environment } {
    const inherited = Object.entries(process.env).filter(([name]) => !DROPPED_VARIABLES.test(name));
    const env = {
      // The same hashes in every process give the same test order, and the same verdict.
      PYTHONHASHSEED: "0",
      ...Object.fromEntries(inherited),
      PATH: [dirname(this.python), process.env.PATH].join(delimiter),
      VIRTUAL_ENV: dirname(dirname(this.python)),
      PWD: this.root,
      TMPDIR: this.temporary,
      GIT_CEILING_DIRECTORIES: dirname(this.root),
      ...variables,
    };
    return { python: this.python, flags: [], cwd: this.root, env };
  }

  /** Puts a file in the copy until it is restored. */
  write(path: string, content: string | Uint8Array): void {
    const target = join(this.root, path);
    mkdirSync(dirname(target), { recursive: true });
    remove(target);
    writeFileSync(target, content, { mode: this.modeOf(path) });
    setTimeFromContent(target, digestBytes(content));
  }

  private modeOf(path: string): number | undefined {
    const planned = this.setting.plan.get(path);
    return planned?.kind === "file" ? planned.mode : undefined;
  }

  restoreFile(path: string): void {
    this.mirror.repair(this.setting.plan, [path]);
  }

  /**
   * Undoes whatever tests did to the copy and its temporary folder. Returns what they had left. A pytest that
   * is still running keeps the folder in which it makes `tmp_path`.
   */
  restore(isPytestRunning = false): string[] {
    const left = this.mirror.differences(this.setting.plan).filter((path) => !this.held.has(path));
    this.mirror.repair(this.setting.plan, left);
    for (const [path, file] of this.held) {
      const target = join(this.root, path);
      const status = lstatSync(target, { throwIfNoEntry: false });
      if (!file.content || (status && stampOf(status) === file.stamp)) continue;
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, file.content); // In place: the process may have it open.
      file.stamp = stampOf(statSync(target));
    }
    mkdirSync(this.temporary, { recursive: true });
    const temporaries = listFolder(this.temporary).filter(
      (name) =>
        !this.heldTemporaries.has(name) && !(isPytestRunning && name.startsWith("pytest-of-")),
    );
    for (const name of temporaries) removeForcibly(join(this.temporary, name));
    return [...left, ...temporaries.map((name) => join(this.temporary, name))];
  }

  /** C code writes without the guard seeing it. A new file at the top of the copy still shows. */
  get isWrittenUnseen(): boolean {
    return listFolder(this.root).some(
      (name) => name !== "__pycache__" && !this.setting.plan.has(name) && !this.held.has(name),
    );
  }

  /** Makes the copy's present state the one that `restore` returns to, until `release`. */
  hold(): void {
    const paths = this.mirror.differences(this.setting.plan);
    this.held = new Map(
      paths.map((path) => {
        const status = lstatSync(join(this.root, path), { throwIfNoEntry: false });
        const content = status?.isFile() ? readFileSync(join(this.root, path)) : undefined;
        return [path, { stamp: status ? stampOf(status) : "", content }];
      }),
    );
    this.heldTemporaries = new Set(listFolder(this.temporary));
  }

  /** Whether a running process has changed the copy itself. */
  get isHeld(): boolean {
    return this.held.size > 0 || this.heldTemporaries.size > 0;
  }

  release(): void {
    this.held = new Map();
    this.heldTemporaries = new Set();
    this.restore();
  }

  /** What the write guard has seen since the last call. */
  takeEvents(): GuardEvent[] {
    const log = readFileSync(this.eventsPath, "utf8");
    if (log === "") return [];
    truncateSync(this.eventsPath);
    const whole = log.split("\n").slice(0, -1);
    return whole
      .map((line) => eventSchema.parse(JSON.parse(line)))
      .map(([kind, detail]) => ({ kind, detail }));
  }
}
