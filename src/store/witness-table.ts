import { basename, dirname } from "node:path";
import { z } from "zod";
import { groupBy, unique } from "../model/collections.js";
import { digest } from "../model/digest.js";
import { functionAt, qualifiedName } from "../model/outline.js";
import { type Witness, witnessSchema } from "../model/witness.js";
import { isWithin } from "../system/files.js";
import { parseStored } from "./documents.js";
import { Sources } from "./sources.js";
import type { Store } from "./store.js";

/** A result of another format is searched for again. */
const FORMAT = 3;

/** The basis of a witness that was found: by file, the functions that it ran, and their digest. */
const ranSchema = z.object({
  format: z.literal(FORMAT),
  functions: z.record(z.string(), z.array(z.string())),
  digest: z.string(),
});
type Functions = z.infer<typeof ranSchema>["functions"];

/**
 * The results of witness searches. A witness lasts while its test file and the code that it ran
 * are unchanged. Any other result expires with any source file, since a new search could go another way.
 */
export class WitnessTable {
  private readonly basis: string;
  private readonly sources: Sources;
  private readonly stored: Set<string>;
  private readonly snapshot: Record<string, string>;

  constructor(private readonly store: Store) {
    const versions = store.sources.versions();
    this.basis = digest(
      FORMAT,
      [...versions.values()].map((file) => [file.path, file.digest]),
    );
    this.sources = new Sources(store.sources);
    this.stored = new Set(versions.keys());
    this.snapshot = store.run.read()?.snapshot ?? {};
  }

  /** A file without the functions that did not run. One with no mutants counts as a whole. */
  private usedPart(path: string, ran: string[]): string | undefined {
    if (!this.stored.has(path)) return this.snapshot[path];
    const { text, outline } = this.sources.get(path);
    const lines = text.split(/\r\n|\r|\n/);
    for (const each of outline.functions)
      if (!ran.includes(qualifiedName(each))) lines.fill("", each.firstLine - 1, each.endLine);
    return lines.filter((line) => !/^\s*(#|$)/.test(line)).join("\n");
  }

  private digestOf(functions: Functions): string {
    return digest(Object.entries(functions).map(([path, ran]) => this.usedPart(path, ran) ?? ""));
  }

  private functionsAt(places: string[], testFile: string | undefined): Functions {
    const byFile = groupBy(places, (place) => place.replace(/:\d+$/, ""));
    const ran = [...byFile].map(([path, inFile]) => {
      const outline = this.stored.has(path) ? this.sources.get(path).outline : undefined;
      const lines = inFile.map((place) => Number(place.slice(path.length + 1)));
      const owners = lines.flatMap((line) => (outline && functionAt(outline, line)) ?? []);
      return [path, unique(owners.map(qualifiedName))];
    });
    const fixtureFiles = Object.keys(this.snapshot).filter(
      (path) =>
        path === testFile ||
        (basename(path) === "conftest.py" && testFile && isWithin(testFile, dirname(path))),
    );
    return Object.fromEntries([...fixtureFiles.map((path) => [path, []]), ...ran]);
  }

  private holds(basis: string): boolean {
    if (!basis.startsWith("{")) return basis === this.basis;
    const ran = ranSchema.safeParse(JSON.parse(basis)).data;
    return ran !== undefined && this.digestOf(ran.functions) === ran.digest;
  }

  private rows() {
    return this.store.database
      .prepare<[], { fingerprint: string; basis: string; value: string }>("SELECT * FROM witnesses")
      .all();
  }

  /** The results that still hold, by the mutant's fingerprint. */
  current(): Map<string, Witness> {
    const rows = this.rows().filter(({ basis }) => this.holds(basis));
    return new Map(rows.map((row) => [row.fingerprint, parseStored(row.value, witnessSchema)]));
  }

  /** `ran` has the places that a found witness runs, as `path:line`. */
  record(fingerprint: string, witness: Witness, ran?: string[]): void {
    const isKnown = witness.outcome === "found" && ran;
    const functions = isKnown && this.functionsAt(ran, witness.example.beside);
    const basis = functions
      ? JSON.stringify({ format: FORMAT, functions, digest: this.digestOf(functions) })
      : this.basis;
    this.store.database
      .prepare("REPLACE INTO witnesses VALUES (?, ?, ?)")
      .run(fingerprint, basis, JSON.stringify(witness));
  }

  removeExpired(): void {
    const remove = this.store.database.prepare("DELETE FROM witnesses WHERE fingerprint = ?");
    for (const { fingerprint, basis } of this.rows())
      if (!this.holds(basis)) remove.run(fingerprint);
  }
}
