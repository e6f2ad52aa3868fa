import { basename } from "node:path";
import { listed } from "../model/wording.js";
import type { Bench, BenchOptions, BenchRun } from "./bench.js";
import { joined, type Reach } from "./coverage.js";
import type { Draft, Drafting } from "./drafts.js";
import type { StartingPoint } from "./starting-point.js";
import type { Subject } from "./subject.js";

const REPEATS = [1, 2];

/** All that is needed to try drafts. */
export interface Workshop {
  subject: Subject;
  bench: Bench;
  drafting: Drafting;
  start: StartingPoint;
}

export interface Passed {
  draft: Draft;
  reach: Reach;
}

export interface Refused {
  draft: Draft;
  reason: string;
  /** It ran the code under test and failed, so the code may be what is wrong. */
  accusesCode?: boolean;
}

type Finding = Passed | Refused;
export const isPassed = (finding: Finding): finding is Passed => "reach" in finding;
export const isRefused = (finding: Finding): finding is Refused => "reason" in finding;

export function newlyRefused(run: BenchRun, { refused }: StartingPoint): string | undefined {
  const places = run.refused.filter((place) => !refused.has(place));
  return places.length > 0
    ? `It writes outside its temporary folder, which the write guard refused: ${listed(places)}.`
    : undefined;
}

function findingOf(draft: Draft, path: string, run: BenchRun, { testPath }: Subject): Finding {
  const isOwn = (id: string) => id === path || id.startsWith(`${path}::`);
  const runs = Object.entries(run.measurement?.runs ?? {});
  const reach = joined(runs.flatMap(([id, each]) => (isOwn(id) ? each : [])));
  const failure =
    run.failures.find(({ test }) => isOwn(test)) ?? run.failures.find(({ test }) => !test);
  if (failure) {
    const reason = failure.message.replaceAll(basename(path), basename(testPath));
    const endedTheRun = !run.observation.finished && failure.test.includes("::");
    return { draft, reason, accusesCode: reach.lines.length > 0 || endedTheRun };
  }
  const tests = run.observation.tests.filter(({ file }) => file === path);
  if (tests.length === 0) return { draft, reason: "pytest did not collect it as a test." };
  if (tests.some(({ outcome }) => outcome === "skipped"))
    return { draft, reason: "It was skipped." };
  return { draft, reach };
}

/** Runs drafts in one process, each from its own file. One that spoils the run is singled out. */
async function tryTogether(
  shop: Workshop,
  drafts: Draft[],
  options: BenchOptions,
): Promise<Finding[]> {
  if (drafts.length === 0) return [];
  const { subject, bench, drafting, start } = shop;
  const pathOf = (draft: Draft) =>
    subject.testPath.replace(/\.py$/, `_draft${drafts.indexOf(draft)}.py`);
  const files = new Map<string, string>();
  for (const draft of drafts) files.set(pathOf(draft), (await drafting.merge([draft])).text);
  const run = await bench.run(files, options);
  const refusal = newlyRefused(run, start);
  const isSound = run.observation.finished && !refusal && run.failures.every(({ test }) => test);
  const finding = (draft: Draft) => findingOf(draft, pathOf(draft), run, subject);
  if (isSound) return drafts.map(finding);
  if (drafts.length === 1)
    return drafts.map((draft) => (refusal ? { draft, reason: refusal } : finding(draft)));
  const last = drafts.find((draft) => run.outcome.lastTest.startsWith(`${pathOf(draft)}::`));
  if (last && !refusal) {
    const others = drafts.filter((draft) => draft !== last);
    return [finding(last), ...(await tryTogether(shop, others, options))];
  }
  const half = Math.ceil(drafts.length / 2);
  return [
    ...(await tryTogether(shop, drafts.slice(0, half), options)),
    ...(await tryTogether(shop, drafts.slice(half), options)),
  ];
}

/** A draft passes if it reads soundly, runs the code under test, and passes three times. */
export async function screen(shop: Workshop, drafts: Draft[]): Promise<Finding[]> {
  const findings = new Map<Draft, Finding>();
  const refuse = (draft: Draft, reason: string) => findings.set(draft, { draft, reason });
  for (const draft of drafts) if (draft.problem) refuse(draft, draft.problem);
  const readable = drafts.filter(({ problem }) => !problem);
  for (const finding of await tryTogether(shop, readable, { measures: true })) {
    findings.set(finding.draft, finding);
    if (isPassed(finding) && finding.reach.lines.length === 0)
      refuse(finding.draft, `It runs no line of ${shop.subject.source.path}.`);
  }
  for (const repeat of REPEATS) {
    const passing = [...findings.values()].filter(isPassed).map(({ draft }) => draft);
    for (const { draft, reason } of (await tryTogether(shop, passing, { repeat })).filter(
      isRefused,
    ))
      refuse(
        draft,
        `It is flaky: it passed, then failed in another order and with other hashes.\n${reason}`,
      );
  }
  return drafts.flatMap((draft) => findings.get(draft) ?? []);
}

/** A test is held against the code only if it fails by itself too, and again. */
export async function failsAlone(shop: Workshop, draft: Draft): Promise<boolean> {
  return (await tryTogether(shop, [draft], { repeat: 1 })).some(isRefused);
}
