import { LEFT_OUT_TEST, READS_SOURCE } from "../judge/execute/verdicts.js";
import { groupBy } from "../model/collections.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { plural } from "../model/wording.js";

const LEAST_KILLS = 3;
/** The share that one test must kill, of the mutants that no other test killed. */
const LEAST_SHARE = 0.8;
const KILLS_EXAMINED = 20;

function evenSample<T>(items: readonly T[], most: number): T[] {
  const step = Math.ceil(items.length / most);
  return items.filter((_, index) => index % step === 0);
}

/**
 * Names each test that kills nearly every mutant that is left to it without running the mutated
 * code, as a linter or a checksum does. `readsSource` is asked about a few kills of each test.
 */
export function sourceReaderWarnings(
  mutants: readonly JudgedMutant[],
  readsSource: (killed: JudgedMutant) => boolean,
): string[] {
  const survivors = mutants.filter(({ status }) => isSurvivor(status)).length;
  const killed = mutants.filter(({ status, verdict }) => status === "killed" && verdict?.killedBy);
  // A linter may be one test with a parameter for each file.
  const testOf = ({ verdict }: JudgedMutant) => verdict?.killedBy?.replace(/(::[^[]*)\[.*/s, "$1");
  return [...groupBy(killed, testOf)]
    .filter(
      ([, { length }]) => length >= LEAST_KILLS && length >= LEAST_SHARE * (length + survivors),
    )
    .filter(([, kills]) => evenSample(kills, KILLS_EXAMINED).every(readsSource))
    .map(
      ([test, { length }]) =>
        `${test} killed ${length} of ${plural(mutants.length, "mutant")} without running them: it reads the source, as a linter does, so the score overstates the other tests. To leave it out, add ${JSON.stringify(`--deselect=${test}`)} to pytest_args under [tool.mutsieve].`,
    );
}

/** What a reader must know before trusting the score of `mutants`. */
export function scoreWarnings(mutants: readonly JudgedMutant[]): string[] {
  const hasNote = (text: string) => (mutant: JudgedMutant) =>
    mutant.verdict?.note?.includes(text) ?? false;
  const { length } = mutants.filter(hasNote(LEFT_OUT_TEST));
  const unsure = `${plural(length, "undetected mutant has", "undetected mutants have")} not met a covering test, which was left out as flaky or failing. \`mutsieve survivors --all\` marks them.`;
  return [...sourceReaderWarnings(mutants, hasNote(READS_SOURCE)), ...(length > 0 ? [unsure] : [])];
}
