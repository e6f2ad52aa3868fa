import type { LineRange } from "../model/run.js";

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
};

/** Git quotes an unusual name as C does, byte by byte, and puts a tab after one with a space. */
function unquoted(name: string): string {
  const bare = name.replace(/\t$/, "");
  if (!bare.startsWith('"')) return bare;
  const bytes = bare
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString("utf8");
}

/** The added and edited lines of each file, from `git diff --unified=0` with `core.quotePath` on. */
export function addedLines(patch: string): Map<string, LineRange[]> {
  const files = new Map<string, LineRange[]>();
  let ranges: LineRange[] = [];
  let isHeader = false;
  for (const line of patch.split("\n")) {
    const hunk = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      const [first, count] = [Number(hunk[1]), Number(hunk[2] ?? 1)];
      if (count > 0) ranges.push([first, first + count - 1]);
    } else if (line.startsWith("diff --git ")) {
      isHeader = true;
    } else if (isHeader && line.startsWith("+++ ")) {
      isHeader = false;
      ranges = [];
      files.set(unquoted(line.slice("+++ ".length)).slice("b/".length), ranges);
    }
  }
  return new Map([...files].filter(([, added]) => added.length > 0));
}

export interface ChangedPath {
  /** Absent for a new file. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
}

/** Reads `git diff --name-status -z`. */
export function namedChanges(listing: string): ChangedPath[] {
  const fields = listing.split("\0").values();
  const changes: ChangedPath[] = [];
  for (const status of fields) {
    const path = fields.next().value;
    if (path === undefined) break;
    if (status.startsWith("R")) changes.push({ before: path, after: fields.next().value });
    else if (status === "A") changes.push({ after: path });
    else changes.push({ before: path, after: status === "D" ? undefined : path });
  }
  return changes;
}
