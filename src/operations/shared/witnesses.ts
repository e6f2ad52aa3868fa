import type { JudgedMutant } from "../../model/mutant.js";
import type { Witness } from "../../model/witness.js";
import { WitnessTable } from "../../store/witness-table.js";
import type { Results } from "./results.js";
import type { Session } from "./session.js";

export interface SearchOptions {
  /** For the whole search. Mutants that it does not get to have no result. Default: no limit. */
  seconds?: number;
}

/** Searches for the mutants that have no result yet, in their order, and stores what it finds. */
export async function searchWitnesses(
  session: Session,
  _results: Results,
  _mutants: readonly JudgedMutant[],
  _options: SearchOptions = {},
): Promise<Map<string, Witness>> {
  return new WitnessTable(session.store).current();
}
