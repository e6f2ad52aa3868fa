import { Prover } from "../../src/new-tests/prover.js";

export const DESTINATION = { path: "test_new.py", module: "shop" };

/** A candidate whose source is just the name of its test. */
export const candidate = (name) => ({ destination: DESTINATION, source: name });

/** Lays a file out as one test's name a line. A name that starts with "unfit" is refused. */
const layout = {
  layOut: async (plans) =>
    plans.map(({ destination, candidates }) => {
      const parts = candidates.map((candidate) => {
        const name = candidate.source.startsWith("import ") ? "import" : candidate.source;
        return name.startsWith("unfit")
          ? { candidate, names: [], problem: "Unfit." }
          : { candidate, names: [name] };
      });
      return {
        path: destination.path,
        text: parts.flatMap(({ names }) => names).join("\n"),
        parts,
      };
    }),
};

/**
 * A prover whose runner plays pytest, to test what is decided from its runs. `script` gives, by a
 * test's name, a function of the request and the names that ran before it. It returns "fails",
 * "skips", "hangs", "exits", "litters" (leaves a file), "strays" (a refused write) or "idles" (runs
 * no measured line). A test that returns anything else passes. The project's own test is `existing`.
 */
export function scriptedProver(script = {}, options = {}, { collectsNewFiles = true } = {}) {
  const requests = [];
  async function run(request) {
    requests.push(request);
    const { files, only, wholeSuite, reverse, measure } = request;
    const items = [...(wholeSuite && !collectsNewFiles ? [] : files)]
      .filter(([file]) => only?.includes(file) ?? true)
      .flatMap(([file, text]) => text.split("\n").map((name) => ({ file, name })));
    if (wholeSuite) items.push({ file: "test_old.py", name: "existing" });
    const measurement = measure ? { runs: {} } : undefined;
    const run = { tests: [], failures: [], refusedWrites: [], lastTest: "", measurement };
    const before = [];
    for (const { file, name } of reverse ? items.reverse() : items) {
      const [id, does] = [`${file}::${name}`, script[name]?.(request, before)];
      before.push(name);
      if (["fails", "hangs", "exits"].includes(does))
        run.failures.push({ test: id, message: `${name} ${does} in ${file}` });
      if (does === "hangs" || does === "exits")
        return { ...run, lastTest: id, timedOut: does === "hangs" };
      const outcome = { fails: "failed", skips: "skipped" }[does] ?? "passed";
      run.tests.push({ id, file, outcome });
      if (does === "strays") run.refusedWrites.push("/elsewhere");
      if (does === "litters") run.leftFiles = true;
      if (measurement && does !== "idles") measurement.runs[id] = { lines: [1], branches: [] };
    }
    return { ...run, finished: true };
  }
  return { prover: new Prover({ run, setLimits() {} }, layout, options), requests };
}
