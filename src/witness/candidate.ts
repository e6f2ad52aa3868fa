import type { Mutant } from "../model/mutant.js";

/** A proposed test, from any source. Nothing is believed of it until it has been proven. */
export interface Candidate {
  /** The survivor that it is meant to kill. */
  mutant: Mutant;
  origin: "witness" | "model";
  /** A whole Python module: its imports, any helpers, and one or more `def test_…` functions. */
  source: string;
}
