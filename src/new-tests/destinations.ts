import { basename, dirname, join } from "node:path";
import type { Coverage } from "../judge/plan/reach.js";
import { unique } from "../model/collections.js";
import { importName } from "../project/layout.js";
import type { ProjectFiles } from "../project/project.js";
import type { Sources } from "../store/sources.js";
import { newTestPath } from "./paths.js";
import type { Destination } from "./test-files.js";

const DOCSTRING =
  "Cases that mutation testing found unchecked.\n\nThe expected values are what the code did when these tests were generated.\n";

/** What a test file is about: `cart` for `test_cart.py`, and nothing for `tests.py`. */
const topicOf = (testFile: string) => basename(testFile, ".py").replace(/^tests?_?|_tests?$/, "");

/**
 * Names the new file for a test of a source file. One that uses the fixtures of the test file
 * `beside` goes next to that file, and any other among the tests that already run the source.
 */
export function killingDestinations(
  project: ProjectFiles,
  sources: Sources,
  coverage: Coverage | undefined,
): (source: string, beside?: string) => Destination {
  const byFirstChoice = new Map<string, Destination & { beside?: string }>();
  function placeOf(source: string, beside: string | undefined) {
    if (beside) {
      const topic = topicOf(beside);
      return { source: topic ? `${topic}.py` : source, folder: dirname(beside) };
    }
    const { functions } = sources.get(source).outline;
    const tests = functions.flatMap((each) => coverage?.testsOf(source, each) ?? []);
    return { source, beside: unique(tests.map(({ file }) => file)) };
  }
  const chosen = new Map<string, Destination>();
  function choose(source: string, beside: string | undefined): Destination {
    const place = { ...placeOf(source, beside), suffix: "mutants" };
    const first = newTestPath(project, place);
    // Two test files may differ in their markers and automatic fixtures, so they never share one.
    const owner = byFirstChoice.get(first)?.beside ?? beside;
    const key = beside && owner !== beside ? join(first, beside) : first;
    const taken = [...byFirstChoice.values()].map(({ path }) => path);
    const destination = byFirstChoice.get(key) ?? {
      path: newTestPath(project, { ...place, taken }),
      module: importName(project.layout, source),
      docstring: DOCSTRING,
    };
    byFirstChoice.set(key, Object.assign(destination, { beside: destination.beside ?? beside }));
    return destination;
  }
  return (source, beside) => {
    const key = `${source}\n${beside}`;
    const destination = chosen.get(key) ?? choose(source, beside);
    chosen.set(key, destination);
    return destination;
  };
}
