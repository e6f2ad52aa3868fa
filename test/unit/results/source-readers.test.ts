import { expect, test, vi } from "vitest";
import { sourceReaderWarnings } from "../../../src/results/source-readers.js";

const kills = (count, killedBy) => Array(count).fill({ status: "killed", verdict: { killedBy } });
const survivors = (count) => Array(count).fill({ status: "survived" });
const isLinter = ({ verdict }) => verdict.killedBy.includes("lint");

test("a test that kills by reading is named with the way to leave it out", () => {
  const mutants = [...kills(2, "t.py::lint[a]"), ...kills(2, "t.py::lint[b]"), ...survivors(1)];
  expect(sourceReaderWarnings([...mutants, ...kills(20, "t.py::real")], isLinter)).toEqual([
    't.py::lint killed 4 of 25 mutants without running them: it reads the source, as a linter does, so the score overstates the other tests. To leave it out, add "--deselect=t.py::lint" to pytest_args under [tool.mutsieve].',
  ]);
});

test("a reader that leaves many survivors, or kills only two, is not named", () => {
  expect(sourceReaderWarnings([...kills(7, "lint"), ...survivors(2)], isLinter)).toEqual([]);
  expect(sourceReaderWarnings(kills(2, "lint"), isLinter)).toEqual([]);
});

test("only a few of 50,000 kills are examined", () => {
  const readsSource = vi.fn(isLinter);
  const mutants = [...kills(25_000, "lint"), ...kills(25_000, "real")];
  expect(sourceReaderWarnings(mutants, readsSource)).toHaveLength(1);
  expect(readsSource).toHaveBeenCalledTimes(21);
});
