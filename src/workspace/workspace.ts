import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { z } from "zod";
import { DatabaseProxy } from "../databases/proxy.js";
import { Servers } from "../databases/servers.js";
import { errorCode, MutsieveError } from "../model/errors.js";
import { isSettingsFile } from "../project/config-files.js";
import type { Project } from "../project/project.js";
import { digestFile, UNREADABLE } from "../project/snapshot.js";
import { pruneWorkspaces, workspaceFolder } from "../system/cache.js";
import { isFolder, isWithin, readJson, readText, writeAtomically } from "../system/files.js";
import type { Disposable } from "./disposable.js";
import { Mirror, type Plan, removeForcibly } from "./mirror.js";
import { type Surroundings, surroundingsOf } from "./surroundings.js";
import { type InputKind, WorkingCopy } from "./working-copy.js";

const POSTGRES_DRIVER = /^(psycopg|asyncpg)/;
const BULK = { files: 1000, bytes: 16 << 20 };
const MEMORY = { folder: "/dev/shm", leastBytes: 2 ** 31 };
const TEMPORARY_PREFIX = "mutsieve-";
/** The path of a Unix socket is limited to 104 bytes on macOS, where TMPDIR alone takes 49. */
const LONGEST_TEMPORARY_HOME = 24;

/** A link's own text, unless that would lead out of the copy's project or to something left out. */
function linkTarget({ root, tree }: Project, path: string, text: string): string {
  const target = resolve(root, dirname(path), text);
  if (!isWithin(target, root)) return text;
  const isLeftOut =
    !tree.entries.has(relative(root, target)) && target !== root && existsSync(target);
  if (isLeftOut || target === join(root, path)) return target;
  return isAbsolute(text) ? relative(join(root, dirname(path)), target) || "." : text;
}

function planFor(project: Project, from: string): Plan {
  const plan: Plan = new Map();
  for (const [path, entry] of project.tree.entries) {
    const digest = project.snapshot[path] ?? UNREADABLE;
    if (entry.kind === "folder") plan.set(path, entry);
    else if (entry.kind === "link")
      plan.set(path, { kind: "link", target: linkTarget(project, path, entry.target) });
    else if (digest !== UNREADABLE) plan.set(path, { ...entry, digest, origin: join(from, path) });
  }
  return plan;
}

/** The large files, and the innermost large folders with no Python, that workers share. */
function bulkPaths({ tree }: Project): string[] {
  const totals = new Map<string, { files: number; bytes: number; hasPython: boolean }>();
  const bulk: string[] = [];
  for (const [path, entry] of [...tree.entries].reverse()) {
    const own =
      entry.kind === "file"
        ? { files: 1, bytes: entry.size, hasPython: path.endsWith(".py") }
        : totals.get(path);
    if (!own) continue;
    const isBulk = !own.hasPython && (own.files > BULK.files || own.bytes > BULK.bytes);
    if (isBulk) bulk.push(path);
    const parent = totals.get(dirname(path)) ?? { files: 0, bytes: 0, hasPython: false };
    totals.set(
      dirname(path),
      isBulk
        ? parent
        : {
            files: parent.files + own.files,
            bytes: parent.bytes + own.bytes,
            hasPython: parent.hasPython || own.hasPython,
          },
    );
  }
  return bulk;
}

function hasMemoryToSpare(): boolean {
  const mount = /^\S+ \/dev\/shm tmpfs (\S+)/m.exec(readText("/proc/mounts") ?? "")?.[1];
  if (!mount?.startsWith("rw") || mount.includes("noexec")) return false;
  const { bavail, bsize } = statfsSync(MEMORY.folder);
  return bavail * bsize >= MEMORY.leastBytes;
}

/** A warm process knows the folder by its last name. False if someone else has taken that. */
function makeAgain(folder: string): boolean {
  try {
    mkdirSync(folder, { mode: 0o700 });
    return true;
  } catch {
    return false;
  }
}

/** Tests that write temporary files wait on the disk, so memory is used where there is plenty. */
function makeTemporaryFolder(mayUseMemory: boolean, last: string | undefined): string {
  const make = (home: string) =>
    last && dirname(last) === realpathSync(home) && makeAgain(last)
      ? last
      : realpathSync(mkdtempSync(join(home, TEMPORARY_PREFIX)));
  if (mayUseMemory && !process.env.TMPDIR && hasMemoryToSpare()) return make(MEMORY.folder);
  try {
    return make(tmpdir().length > LONGEST_TEMPORARY_HOME ? "/tmp" : tmpdir());
  } catch {
    return make(tmpdir());
  }
}

function changedWhileCopied(path: string): MutsieveError {
  return new MutsieveError(`${path} changed while the project was being copied.`, "Run again.");
}

/** A project's folder in the cache: one pristine copy, and a working copy for each worker. */
export class Workspace {
  readonly folder: string;
  /** The project as it was when the operation began. Later edits do not reach it. */
  readonly base: string;
  /** Whether the tests have needed other copies than those that it makes at first. */
  isAdapted = false;
  readonly postgres: Servers;
  private readonly proxies = new Map<string, DatabaseProxy>();
  private readonly surroundings: Surroundings;
  private temporary: string;
  private shared: string[];
  private readonly copies = new Map<number, WorkingCopy>();

  /** The caller must hold the project's lock until `close`. */
  constructor(
    readonly project: Project,
    private readonly toolFolders: string[],
    readonly disposable: Disposable,
  ) {
    this.postgres = new Servers((address) => disposable.includes(address));
    this.folder = workspaceFolder(project.root);
    this.base = join(this.folder, "base");
    this.surroundings = surroundingsOf(project.root);
    this.shared = bulkPaths(project);
    if (!isFolder(this.base)) pruneWorkspaces();
    this.copyProject();
    this.temporary = this.replaceTemporaryFolder(true);
  }

  private copyProject(): void {
    const plan = planFor(this.project, this.project.root);
    const stampsPath = join(this.folder, "stamps.json");
    const mirror = new Mirror(
      this.base,
      readJson(stampsPath, z.record(z.string(), z.string())) ?? {},
    );
    const changed = mirror.differences(plan);
    try {
      mirror.repair(plan, changed);
    } catch (error) {
      throw errorCode(error) === "ENOENT" ? changedWhileCopied("A file") : error;
    }
    for (const path of changed) {
      const planned = plan.get(path);
      if (planned?.kind !== "file") continue;
      const copied = digestFile(join(this.base, path));
      if (copied === planned.digest) continue;
      // Code and settings have been read already. Anything else, such as a log, counts as copied.
      if (path.endsWith(".py") || isSettingsFile(path)) throw changedWhileCopied(path);
      this.project.snapshot[path] = copied;
      delete mirror.stamps[path];
    }
    writeAtomically(stampsPath, JSON.stringify(mirror.stamps));
  }

  /** It lies outside the cache, where paths are short enough for Unix sockets. */
  private replaceTemporaryFolder(mayUseMemory: boolean): string {
    const notePath = join(this.folder, "temporary");
    const noted = readText(notePath);
    const last = basename(noted ?? "").startsWith(TEMPORARY_PREFIX) ? noted : undefined;
    if (last) removeForcibly(last);
    const temporary = makeTemporaryFolder(mayUseMemory, last);
    writeFileSync(notePath, temporary);
    return temporary;
  }

  private workerPlan(): Plan {
    const plan = new Map(this.surroundings.plan);
    for (const [path, planned] of planFor(this.project, this.base)) {
      const place = `${this.surroundings.place}/${path}`;
      const bulk = this.shared.findLast((each) => isWithin(path, each));
      if (bulk === undefined) plan.set(place, planned);
      else if (bulk === path) plan.set(place, { kind: "link", target: join(this.base, path) });
    }
    return plan;
  }

  copy(index = 0): WorkingCopy {
    const existing = this.copies.get(index);
    if (existing) return existing;
    const copy = new WorkingCopy({
      project: this.project,
      home: join(this.folder, `w${index}`),
      base: this.base,
      plan: this.workerPlan(),
      place: this.surroundings.place,
      repository: this.surroundings.repository,
      temporary: join(this.temporary, String(index)),
      toolFolders: this.toolFolders,
      disposable: this.disposable,
      databases: this.proxyIn(join(this.temporary, `pg${index}`)),
    });
    this.copies.set(index, copy);
    return copy;
  }

  private proxyIn(folder: string): DatabaseProxy | undefined {
    const packages = [...this.project.interpreter.packages.keys()];
    if (!packages.some((name) => POSTGRES_DRIVER.test(name))) return undefined;
    const proxy = this.proxies.get(folder) ?? new DatabaseProxy(folder, this.postgres);
    this.proxies.set(folder, proxy);
    return proxy;
  }

  /** All of one kind that any run in any copy has asked for. */
  inputsOf(kind: InputKind): string[] {
    return [...this.copies.values()].flatMap((copy) => copy.inputsOf(kind));
  }

  /** Gives each worker its own copy of shared data that tests tried to write. True if there was any. */
  unshare(refused: string[]): boolean {
    const written = this.shared.filter((bulk) =>
      refused.some((path) => isWithin(path, join(this.base, bulk))),
    );
    if (written.length === 0) return false;
    this.shared = this.shared.filter((bulk) => !written.includes(bulk));
    return this.adapt();
  }

  /** Moves the temporary folder to where tests usually find it. False if it is there already. */
  leaveMemory(): boolean {
    if (process.env.TMPDIR || !isWithin(this.temporary, MEMORY.folder)) return false;
    this.temporary = this.replaceTemporaryFolder(false);
    return this.adapt();
  }

  private adapt(): true {
    this.copies.clear();
    this.isAdapted = true;
    return true;
  }

  async close(): Promise<void> {
    await Promise.all([...this.proxies.values()].map((proxy) => proxy.close()));
    await this.postgres.close();
    removeForcibly(this.temporary);
  }
}
