import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../model/errors.js";
import { listFolder, remove } from "../system/files.js";

/** What a folder should hold, by relative path, parents first. */
export type Plan = Map<string, Planned>;
export type Planned =
  | { kind: "file"; origin: string | Buffer; digest: string; mode: number; modified: number }
  | { kind: "folder" }
  | { kind: "link"; target: string };

/** For each file, the digest of what was put there and how it looked then. */
export type Stamps = Record<string, string>;

const EARLIEST_SECONDS = 1_000_000_000;
const SPAN_SECONDS = 600_000_000;

/**
 * Python trusts a .pyc whose source has the same size and the same modification second. A time
 * drawn from the content makes that check exact, however fast a file is patched and restored.
 */
export function setTimeFromContent(path: string, digest: string): void {
  const seconds = EARLIEST_SECONDS + (Number.parseInt(digest.slice(0, 12), 16) % SPAN_SECONDS);
  utimesSync(path, seconds, seconds);
}

export function stampOf(status: Stats): string {
  return `${status.size}:${status.mtimeMs}:${status.ctimeMs}`;
}

/** Removes what a test may have made read-only. */
export function removeForcibly(path: string): void {
  try {
    remove(path);
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(errorCode(error) ?? "")) throw error;
    chmodSync(dirname(path), 0o700);
    if (lstatSync(path).isDirectory()) {
      chmodSync(path, 0o700);
      for (const name of readdirSync(path)) removeForcibly(join(path, name));
    }
    remove(path);
  }
}

/** Keeps a folder the same as a plan. A file's origin is another file, or its content. */
export class Mirror {
  constructor(
    readonly root: string,
    readonly stamps: Stamps,
  ) {}

  /** The paths that differ from the plan. A new folder is followed by what it holds. */
  differences(plan: Plan): string[] {
    const different: string[] = [];
    const seen = new Set<string>();
    const visit = (folder: string): void => {
      for (const name of readdirSync(join(this.root, folder))) {
        const path = folder ? `${folder}/${name}` : name;
        if (name === "__pycache__") {
          // Other tools cache here too, and may not notice a mutant.
          const foreign = listFolder(join(this.root, path)).filter(
            (each) => !each.endsWith(".pyc"),
          );
          different.push(...foreign.map((each) => `${path}/${each}`));
          continue;
        }
        const status = lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false });
        if (!status) continue;
        seen.add(path);
        if (!this.matches(path, status, plan.get(path))) different.push(path);
        if (status.isDirectory() && isUsable(status)) visit(path);
      }
    };
    mkdirSync(this.root, { recursive: true });
    visit("");
    return [...different, ...[...plan.keys()].filter((path) => !seen.has(path))];
  }

  private matches(path: string, status: Stats, planned: Planned | undefined): boolean {
    if (planned?.kind === "folder") return status.isDirectory() && isUsable(status);
    if (planned?.kind === "link")
      return status.isSymbolicLink() && readlinkSync(join(this.root, path)) === planned.target;
    return (
      planned !== undefined &&
      this.stamps[path] === `${planned.digest}:${planned.mode}:${stampOf(status)}`
    );
  }

  /** Puts these paths as the plan has them, or removes them if it has not. */
  repair(plan: Plan, paths: string[]): void {
    for (const path of paths.toReversed()) {
      if (this.exists(path)) removeForcibly(join(this.root, path));
      delete this.stamps[path];
    }
    for (const path of paths.toSorted()) {
      const planned = plan.get(path);
      if (planned) this.put(path, planned);
    }
  }

  private exists(path: string): boolean {
    // A link in the way must not lead the removal out of this folder.
    const parent = dirname(path);
    if (
      parent !== "." &&
      !(this.exists(parent) && lstatSync(join(this.root, parent)).isDirectory())
    )
      return false;
    return lstatSync(join(this.root, path), { throwIfNoEntry: false }) !== undefined;
  }

  private put(path: string, planned: Planned): void {
    const target = join(this.root, path);
    if (planned.kind === "folder") mkdirSync(target, { recursive: true });
    else if (planned.kind === "link") symlinkSync(planned.target, target);
    else {
      const { origin } = planned;
      if (typeof origin !== "string" || path.endsWith(".py")) {
        // ext4 flushes what `copyFile` writes, which makes a mutated file slow to replace.
        writeFileSync(target, typeof origin === "string" ? readFileSync(origin) : origin, {
          flag: "wx",
        });
        chmodSync(target, planned.mode);
        setTimeFromContent(target, planned.digest);
      } else {
        copyFileSync(origin, target, constants.COPYFILE_FICLONE);
        utimesSync(target, planned.modified / 1000, planned.modified / 1000);
      }
      this.stamps[path] = `${planned.digest}:${planned.mode}:${stampOf(lstatSync(target))}`;
    }
  }
}

function isUsable(folder: Stats): boolean {
  return (folder.mode & 0o700) === 0o700;
}
