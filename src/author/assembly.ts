import { testFamily } from "../model/suite.js";
import type { BenchRun } from "./bench.js";
import type { Measurement } from "./coverage.js";
import type { Draft } from "./drafts.js";
import { newlyRefused, type Refused, type Workshop } from "./screening.js";

/** A test file whose every test has passed in it: by itself, and with the project's own tests. */
export interface Assembly {
  text: string;
  /** Under the names that they have in the file. */
  tests: Draft[];
  measurement: Measurement;
  isCollected: boolean;
}

type Trouble = { blamed: Refused[] } | { unexplained: string };

function troubleIn(
  shop: Workshop,
  run: BenchRun,
  drafts: Draft[],
  names: string[],
): Trouble | undefined {
  const failures = run.failures.filter(({ test }) => !shop.start.failing.has(test));
  const blamed = drafts.flatMap((draft, index) => {
    const id = `${shop.subject.testPath}::${names[index]}`;
    const failure = failures.find(({ test }) => testFamily(test) === id);
    return failure ? { draft, reason: `It fails beside other tests.\n${failure.message}` } : [];
  });
  if (blamed.length > 0) return { blamed };
  const [other] = failures;
  const unexplained = other
    ? `It makes ${other.test || "the test run"} fail.\n${other.message}`
    : newlyRefused(run, shop.start);
  return unexplained === undefined ? undefined : { unexplained };
}

async function attempt(shop: Workshop, drafts: Draft[]): Promise<Assembly | Trouble> {
  const { bench, drafting, subject, start } = shop;
  const { text, names } = await drafting.merge(drafts);
  const files = new Map([[subject.testPath, text]]);
  const alone = await bench.run(files, { repeat: 3 });
  const trouble = troubleIn(shop, alone, drafts, names);
  if (trouble) return trouble;
  const run = await bench.run(files, { withSuite: true, measures: true });
  return (
    troubleIn(shop, run, drafts, names) ?? {
      text,
      tests: drafts.map((draft, index) => ({ ...draft, name: names[index] ?? draft.name })),
      measurement: run.measurement ?? start.measurement,
      isCollected: run.observation.tests.some(({ file }) => file === subject.testPath),
    }
  );
}

/** The first draft with which the file makes trouble. None, if the project's tests do so unaided. */
async function culprits(shop: Workshop, drafts: Draft[], reason: string): Promise<Refused[]> {
  const { failing, refused } = shop.start;
  const known = failing.size + refused.size;
  const unaided = await shop.bench.run(new Map(), { withSuite: true, measures: true });
  for (const { test } of unaided.failures) if (test) failing.add(test);
  for (const place of unaided.refused) refused.add(place);
  if (failing.size + refused.size > known) return [];
  let [sound, troubled] = [0, drafts.length];
  while (troubled - sound > 1) {
    const middle = Math.floor((sound + troubled) / 2);
    if ("text" in (await attempt(shop, drafts.slice(0, middle)))) sound = middle;
    else troubled = middle;
  }
  return drafts.slice(sound, troubled).map((draft) => ({ draft, reason }));
}

const MOST_ATTEMPTS = 10;

/** Puts drafts in one file, and drops those that fail there or that break another test. */
export async function assemble(
  shop: Workshop,
  drafts: Draft[],
): Promise<{ assembly?: Assembly; dropped: Refused[] }> {
  const dropped: Refused[] = [];
  let left = drafts;
  for (let round = 0; left.length > 0 && round < MOST_ATTEMPTS; round++) {
    const outcome = await attempt(shop, left);
    if ("text" in outcome) return { assembly: outcome, dropped };
    dropped.push(
      ...("blamed" in outcome ? outcome.blamed : await culprits(shop, left, outcome.unexplained)),
    );
    left = left.filter((draft) => !dropped.some((each) => each.draft === draft));
  }
  const reason = "The suite kept failing in new ways with these tests in it.";
  return { dropped: [...dropped, ...left.map((draft) => ({ draft, reason }))] };
}
