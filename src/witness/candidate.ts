import type { Mutant } from "../model/mutant.js";
import type { Example } from "../model/witness.js";

/** A proposed test, from any source. Nothing is believed of it until it has been proven. */
export interface Candidate {
  /** The survivor that it is meant to kill. */
  mutant: Mutant;
  origin: "witness" | "model";
  /** A whole Python module: its imports, any helpers, and one or more `def test_…` functions. */
  source: string;
}

export function candidateFrom(mutant: Mutant, example: Example): Candidate {
  const header = `def ${example.name}(${example.fixtures.join(", ")}):`;
  const body = example.body.replace(/^(?=.)/gm, "    ");
  return {
    mutant,
    origin: "witness",
    source: `${[...example.imports, header, body].join("\n")}\n`,
  };
}
