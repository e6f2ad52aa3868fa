import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { DatabaseProxy } from "../databases/proxy.js";
import { changedSqliteTables, SQLITE_COPIES } from "../databases/sqlite.js";
import { unique } from "../model/collections.js";
import { digestBytes } from "../model/digest.js";
import { MutsieveError } from "../model/errors.js";
import { isSettingsFile } from "../project/config-files.js";
import type { Project } from "../project/project.js";
import { realPathSoFar } from "../project/root.js";
import {
  isWithin,
  listFolder,
  readJson,
  realPath,
  remove,
  writeAtomically,
} from "../system/files.js";
import type { HelperOptions } from "../system/helper.js";
import type { Environment } from "../system/process.js";
import type { Disposable } from "./disposable.js";
import { Mirror, type Plan, removeForcibly, setTimeFromContent } from "./mirror.js";
import { ensureOverlay } from "./overlay.js";

/** What a process asked for: a file of the project, one outside it, a module or a variable. */
const INPUT_KINDS = ["read", "outside", "import", "variable"] as const;
export type InputKind = (typeof INPUT_KINDS)[number];

/** An input, or what the write guard saw: `dirty` inside the copy, and the others outside it. */
export const guardEventSchema = z
  .tuple([
    z.enum([...INPUT_KINDS, "dirty", "denied", "created", "changed", "bind", "connect", "program"]),
    z.string(),
  ])
  .transform(([kind, detail]) => ({ kind, detail }));
export type GuardEvent = z.output<typeof guardEventSchema>;

export function details(events: readonly GuardEvent[], ...kinds: GuardEvent["kind"][]): string[] {
  return unique(events.filter(({ kind }) => kinds.includes(kind)).map(({ detail }) => detail));
}

export interface CopySetting {
  project: Project;
  /** The folder for this copy, its interpreter and the files through which we talk to it. */
  home: string;
  /** The pristine copy that this one is restored from. */
  base: string;
  /** The project, at `place`, and what lies around it. */
  plan: Plan;
  place: string;
  repository: string[];
  temporary: string;
  toolFolders: string[];
  disposable: Disposable;
  /** Absent if the project's environment has no driver for PostgreSQL. */
  databases: DatabaseProxy | undefined;
}

/** What the tests were seen to need outside the copy. `null` allows, and records, all. */
export interface Allowance {
  /** Paths to change. New entries may be made beside them. */
  writes: readonly string[] | null;
  /** Addresses to connect to, besides those of servers that the tests start. */
  servers?: readonly string[] | null;
  /** The kernel is not to hold C code and other programs to the guard. */
  isUnheld?: boolean;
}

/** Variables that would lead a test to the real repository, or change how pytest runs. */
const DROPPED_VARIABLES =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|COV_CORE_.*|COVERAGE_PROCESS_.*|PYTEST_XDIST_.*|PYTEST_CURRENT_TEST|MUTANT_UNDER_TEST|PYTHONHOME|PYTHONINSPECT|FORCE_COLOR)$/;

/** Paths are compared after their links are resolved: on macOS, /tmp and /var are links. */
export function resolved(paths: readonly string[]): string[] {
  return unique(paths.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : [path])));
}

/** A file in a copy is given its time of change as its time of access. */
function wasRead(path: string): boolean {
  const status = lstatSync(path, { throwIfNoEntry: false });
  return !status || status.atimeMs !== status.mtimeMs;
}

/** A copy of the project, with an interpreter that imports from it and a temporary folder. */
export class WorkingCopy {
  readonly root: string;
  readonly python: string;
  readonly temporary: string;
  readonly progressPath: string;
  private readonly mirror: Mirror;
  private readonly eventsPath: string;
  private readonly inputs = new Map<string, Set<string>>(
    INPUT_KINDS.map((kind) => [kind, new Set()]),
  );
  private allowance: Allowance = { writes: [] };

  constructor(private readonly setting: CopySetting) {
    const { home, project, place } = setting;
    const stampsPath = join(home, "stamps.json");
    const stamps = readJson(stampsPath, z.record(z.string(), z.string())) ?? {};
    this.mirror = new Mirror(join(home, "tree"), stamps);
    this.root = join(this.mirror.root, place);
    this.temporary = setting.temporary;
    this.progressPath = join(home, "progress");
    this.eventsPath = join(home, "events");
    this.restore();
    writeAtomically(stampsPath, JSON.stringify(this.mirror.stamps));
    this.python = ensureOverlay(join(home, "env"), project.interpreter);
    remove(join(home, "trace"));
    writeFileSync(this.eventsPath, "");
    writeFileSync(this.progressPath, "");
    this.writeControl();
  }

  /** For the processes that are started from now on. */
  allow(allowance: Allowance): void {
    if (isDeepStrictEqual(allowance, this.allowance)) return;
    this.allowance = allowance;
    this.writeControl();
  }

  get isCopyingDatabase(): boolean {
    return this.setting.databases?.copies.isCopying ?? false;
  }

  private writeControl(): void {
    const { project, base, home, toolFolders, repository, disposable, databases } = this.setting;
    const { siteFolders } = project.interpreter;
    const { writes, servers, isUnheld } = this.allowance;
    const control = {
      project: project.root,
      tree: this.mirror.root,
      copy: this.root,
      base,
      temporary: this.temporary,
      environments: resolved([
        ...project.tree.environments,
        ...siteFolders,
        dirname(home),
        ...toolFolders,
      ]),
      sources: project.layout.sources,
      driver: project.layout.tests.driver,
      importRoots: project.layout.importRoots.map((folder) => join(this.root, folder)),
      siteFolders,
      toolFolders,
      databaseProxy: databases?.path ?? null,
      guard: {
        own: [this.mirror.root, this.temporary],
        protected: resolved([project.root, base, ...repository]),
        changeable: writes,
        extendable: resolved((writes ?? []).map(dirname)),
        disposable: disposable.paths,
        servers: servers ? [...servers, ...disposable.servers] : null,
        localPorts: disposable.localPorts,
        closedPorts: disposable.closedPorts,
        includesLoopback: disposable.includesLoopback,
        isHeld: !isUnheld,
      },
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
      ...this.setting.project.settings.env,
      PATH: [dirname(this.python), process.env.PATH].join(delimiter),
      VIRTUAL_ENV: dirname(dirname(this.python)),
      PWD: this.root,
      TMPDIR: this.temporary,
      GIT_CEILING_DIRECTORIES: this.setting.home,
      ...variables,
    };
    return { python: this.python, flags: [], cwd: this.root, env };
  }

  /** Puts a file in the copy until it is restored. */
  write(path: string, content: string | Uint8Array): void {
    const target = join(this.root, path);
    const planned = this.setting.plan.get(`${this.setting.place}/${path}`);
    // A link, or a path in another letter case, could lead to the user's own file.
    if (!isWithin(realPathSoFar(dirname(target)), realPath(this.mirror.root)))
      throw new MutsieveError(
        `${path} lies outside mutsieve's copy of the project, so it cannot be changed there.`,
        "Name the file by its own path, and not through a link.",
      );
    mkdirSync(dirname(target), { recursive: true });
    remove(target);
    writeFileSync(target, content, { mode: planned?.kind === "file" ? planned.mode : undefined });
    setTimeFromContent(target, digestBytes(content));
  }

  restoreFile(path: string): void {
    this.mirror.repair(this.setting.plan, [`${this.setting.place}/${path}`]);
  }

  /** Undoes whatever tests did to the copy, its databases and its temporary folder. Returns the files left. */
  restore(): string[] {
    this.setting.databases?.reset();
    const left = this.mirror.differences(this.setting.plan);
    this.mirror.repair(this.setting.plan, left);
    mkdirSync(this.temporary, { recursive: true });
    const temporaries = listFolder(this.temporary).map((name) => join(this.temporary, name));
    for (const path of temporaries) removeForcibly(path);
    return [...left, ...temporaries];
  }

  /** The tables of the user's databases in which the last process has left other rows. */
  async changedTables(): Promise<string[]> {
    const { plan, home, databases } = this.setting;
    const copies = join(this.temporary, SQLITE_COPIES);
    const outside = existsSync(copies)
      ? readdirSync(copies, { recursive: true, encoding: "utf8" })
      : [];
    const inside = unique(this.mirror.differences(plan).map((path) => path.replace(/-wal$/, "")));
    const inSqlite = [
      ...outside.map((path) => changedSqliteTables(`/${path}`, join(copies, path), home)),
      ...inside.map((path) => {
        const planned = plan.get(path);
        const origin = planned?.kind === "file" ? planned.origin : undefined;
        return typeof origin === "string"
          ? changedSqliteTables(origin, join(this.mirror.root, path), home)
          : [];
      }),
    ];
    return [...inSqlite.flat(), ...((await databases?.copies.changedTables()) ?? [])];
  }

  /** What the write guard has seen since the last call. */
  takeEvents(): GuardEvent[] {
    const log = readFileSync(this.eventsPath, "utf8");
    if (log === "") return [];
    truncateSync(this.eventsPath);
    const whole = log.split("\n").slice(0, -1);
    return this.withoutInputs(whole.map((line) => guardEventSchema.parse(JSON.parse(line))));
  }

  /** Keeps the inputs among some events, and returns those that concern the world outside. */
  withoutInputs(events: readonly GuardEvent[]): GuardEvent[] {
    return events.filter(
      ({ kind, detail }) => !this.inputs.get(kind)?.add(detail) && kind !== "dirty",
    );
  }

  /** All of one kind that the processes of this copy have asked for. */
  inputsOf(kind: InputKind): string[] {
    return [...(this.inputs.get(kind) ?? []), ...(kind === "read" ? this.dataOpened() : [])];
  }

  /** The data files that were opened, by C code and other programs too, as their access times tell. */
  private dataOpened(): string[] {
    const { project, home, plan, place } = this.setting;
    const probe = join(home, "probe");
    writeFileSync(probe, "?");
    utimesSync(probe, 1, 1);
    readFileSync(probe);
    const keepsTimes = wasRead(probe);
    return [...project.tree.entries].flatMap(([path, { kind }]) => {
      // pytest itself opens these, and they are compared by what they say.
      if (kind !== "file" || path.endsWith(".py") || isSettingsFile(path)) return [];
      const isOwnCopy = plan.get(`${place}/${path}`)?.kind === "file";
      return keepsTimes && isOwnCopy && !wasRead(join(this.root, path)) ? [] : path;
    });
  }
}
