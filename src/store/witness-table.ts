import { digest } from "../model/digest.js";
import { type Witness, witnessSchema } from "../model/witness.js";
import { parseStored } from "./documents.js";
import type { Store } from "./store.js";

const FORMAT = 1;

/** The results of witness searches. A witness may call any source file, so it expires with any. */
export class WitnessTable {
  private readonly basis: string;

  constructor(private readonly store: Store) {
    const versions = [...store.sources.versions().values()];
    this.basis = digest(
      FORMAT,
      versions.map((file) => [file.path, file.digest]),
    );
  }

  /** The results that still hold, by the mutant's fingerprint. */
  current(): Map<string, Witness> {
    const rows = this.store.database
      .prepare<[string], { fingerprint: string; value: string }>(
        "SELECT fingerprint, value FROM witnesses WHERE basis = ?",
      )
      .all(this.basis);
    return new Map(rows.map((row) => [row.fingerprint, parseStored(row.value, witnessSchema)]));
  }

  record(fingerprint: string, witness: Witness): void {
    this.store.database
      .prepare("REPLACE INTO witnesses VALUES (?, ?, ?)")
      .run(fingerprint, this.basis, JSON.stringify(witness));
  }

  removeExpired(): void {
    this.store.database.prepare("DELETE FROM witnesses WHERE basis != ?").run(this.basis);
  }
}
