import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { z } from "zod";
import type { Context } from "../../model/context.js";
import { MutsieveError, throwIfAborted } from "../../model/errors.js";
import { identify, type Verdict } from "../../model/mutant.js";
import { functionAt, qualifiedName, type SourceFile } from "../../model/outline.js";
import { SourceText } from "../../model/source-text.js";
import { quotedTail } from "../../model/wording.js";
import type { Interpreter } from "../../project/interpreter.js";
import { Database } from "../../store/sqlite.js";
import { remove } from "../../system/files.js";
import type { Tool } from "../../workspace/tools.js";
import { startMutmut } from "./command.js";
import type { MutmutResults } from "./state3.js";
import { patchFromDiff } from "./unified-diff.js";

export const CACHE_FILE_2 = ".mutmut-cache";

const STATUSES: Record<string, Verdict["status"]> = {
  ok_killed: "killed",
  ok_suspicious: "killed",
  bad_timeout: "timeout",
  bad_survived: "survived",
  skipped: "skipped",
};

type Row = { id: number; status: string; filename: string; hash: string | null };

const caseSchema = z.object({
  name: z.string(),
  failure: z.object({ "#text": z.string().optional() }).optional(),
});
const reportSchema = z.object({
  testsuites: z.object({ testsuite: z.object({ testcase: z.array(caseSchema).default([]) }) }),
});

/**
 * Takes the statuses from a copy of the cache, and leaves in it only the mutants of unedited files,
 * all marked as survivors: `junitxml` prints a diff for no others.
 */
function takeStatuses(cachePath: string, files: Map<string, SourceFile>): Row[] {
  const cache = new Database(cachePath);
  try {
    const query = `SELECT Mutant.id, status, filename, hash FROM Mutant
      JOIN Line ON Line.id = Mutant.line JOIN SourceFile ON SourceFile.id = Line.sourcefile ORDER BY Mutant.id`;
    const isCurrent = ({ filename, hash }: Row) =>
      hash?.startsWith(files.get(normalize(filename))?.digest ?? "none");
    const rows = cache.prepare<[], Row>(query).all().filter(isCurrent);
    cache
      .prepare("DELETE FROM Mutant WHERE id NOT IN (SELECT value FROM json_each(?))")
      .run(JSON.stringify(rows.map(({ id }) => id)));
    cache.exec("UPDATE Mutant SET status = 'bad_survived'");
    return rows;
  } catch {
    throw new MutsieveError(
      `${CACHE_FILE_2} is not a cache of mutmut 2 that can be read.`,
      "Remove it, or run `mutsieve run` for new results.",
    );
  } finally {
    cache.close();
  }
}

export async function diffsByMutant(xml: string): Promise<Map<string, string>> {
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    trimValues: false,
    parseTagValue: false,
    processEntities: {
      enabled: true,
      maxTotalExpansions: Number.POSITIVE_INFINITY,
      maxExpandedLength: Number.POSITIVE_INFINITY,
    },
    isArray: (name) => name === "testcase",
  });
  const cases = reportSchema.parse(parser.parse(xml)).testsuites.testsuite.testcase;
  return new Map(
    cases.map(({ name, failure }) => [name.replace("Mutant #", ""), failure?.["#text"] ?? ""]),
  );
}

async function junitXml(
  folder: string,
  interpreter: Interpreter,
  mutmut: Tool,
  context: Context,
): Promise<string> {
  let xml = "";
  const onOutput = (text: string, stream: string) => {
    if (stream === "stdout") xml += text;
  };
  const { code, output } = await (
    await startMutmut(interpreter, mutmut, ["junitxml"], { cwd: folder, onOutput }, context)
  ).ended;
  throwIfAborted(context.signal);
  if (code === 0) return xml;
  throw new MutsieveError(
    `\`mutmut junitxml\` failed:\n${quotedTail(output, 6)}`,
    "Run `mutsieve run --runner fast`, which does not need mutmut 2.",
  );
}

export interface State2 {
  cachePath: string;
  /** A folder of ours to work in: reading mutmut 2's results writes to its cache. */
  scratch: string;
  interpreter: Interpreter;
  mutmut: Tool;
}

export async function readState2(
  { cachePath, scratch, interpreter, mutmut }: State2,
  files: SourceFile[],
  context: Context,
): Promise<MutmutResults> {
  remove(scratch);
  try {
    for (const { path, text } of files) {
      mkdirSync(dirname(join(scratch, path)), { recursive: true });
      writeFileSync(join(scratch, path), text);
    }
    mkdirSync(scratch, { recursive: true });
    copyFileSync(cachePath, join(scratch, CACHE_FILE_2));
    const rows = takeStatuses(
      join(scratch, CACHE_FILE_2),
      new Map(files.map((file) => [file.path, file])),
    );
    const diffs = await diffsByMutant(await junitXml(scratch, interpreter, mutmut, context));
    return new Map(
      files.map((file) => [
        file.path,
        judgedIn(
          file,
          rows.filter(({ filename }) => normalize(filename) === file.path),
          diffs,
        ),
      ]),
    );
  } finally {
    remove(scratch);
  }
}

function judgedIn(
  file: SourceFile,
  rows: Row[],
  diffs: Map<string, string>,
): NonNullable<ReturnType<MutmutResults["get"]>> {
  const source = new SourceText(file.text);
  const patches = rows.flatMap(({ id }) => {
    const patch = patchFromDiff(source, diffs.get(String(id)) ?? "");
    const owner = patch && functionAt(file.outline, source.position(patch.start).line);
    return patch ? [{ ...patch, id: String(id), function: owner ? qualifiedName(owner) : "" }] : [];
  });
  const statuses = new Map(rows.map(({ id, status }) => [String(id), STATUSES[status]]));
  return identify(file.path, source, patches).map((mutant) => {
    const status = statuses.get(mutant.id);
    return { mutant, verdict: status && { status, runner: "mutmut" } };
  });
}
