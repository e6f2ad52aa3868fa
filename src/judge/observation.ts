import { relative } from "node:path";
import { type FileUse, unusedFile } from "../model/suite.js";
import type { Pool } from "./pool.js";
import type { Level, Reply, ReplyOf, Trial, Used } from "./protocol.js";
import type { Outcome, TrialOptions, Worker } from "./worker.js";

export interface ObservedTest {
  id: string;
  file: string;
  outcome: "passed" | "failed" | "skipped";
  seconds: number;
  opaque: boolean;
}

export interface Failure {
  /** A test, a file that could not be collected, or empty for the run as a whole. */
  test: string;
  message: string;
}

type Lines = "atImport" | "atExit" | "shared" | "signaturesRead" | "bytecodeRead";

function addOnce<T>(items: T[], item: T): void {
  if (items.at(-1) !== item) items.push(item);
}

/** What one run of the tests reported, gathered as it arrives. */
export class Observation {
  readonly tests: ObservedTest[] = [];
  readonly failures: Failure[] = [];
  readonly uses = new Map<string, FileUse>();
  readonly touched = new Set<string>();
  readonly variables = new Set<string>();
  collected: ReplyOf<"collected"> | undefined;
  finished: ReplyOf<"finished"> | undefined;

  constructor(
    private readonly copyRoot: string,
    private readonly sources: ReadonlySet<string>,
  ) {}

  add(reply: Reply): void {
    if (reply.type === "uncollectable")
      this.failures.push({ test: reply.id, message: reply.message });
    else if (reply.type === "collected") {
      this.collected = reply;
      this.addUses(reply, "atImport");
    } else if (reply.type === "finished") {
      this.finished = reply;
      this.addUses(reply, "atExit");
    } else if (reply.type === "test") {
      const { id, outcome, seconds, opaque, message } = reply;
      this.addUses(reply, this.tests.length);
      this.tests.push({ id, file: relative(this.copyRoot, reply.path), outcome, seconds, opaque });
      if (outcome === "failed") this.failures.push({ test: id, message });
    }
  }

  private addUses({ uses }: Used, user: number | "atImport" | "atExit"): void {
    for (const [kind, files] of Object.entries(uses)) {
      for (const [path, lines] of Object.entries(files)) {
        if (kind === "variable") this.variables.add(path);
        else if (kind === "read" || kind === "list") this.touched.add(path);
        if (!this.sources.has(path)) continue;
        const use = this.uses.get(path) ?? unusedFile();
        this.uses.set(path, use);
        if (typeof user === "number") addTestUse(use, kind, lines, user);
        else addOutsideUse(use, kind, lines, user);
      }
    }
  }
}

function addTestUse(use: FileUse, kind: string, lines: number[], test: number): void {
  if (kind === "read") addOnce(use.readers, test);
  if (kind === "shared") use.shared.push(...lines.filter((line) => !use.shared.includes(line)));
  const users = ["line", "shared"].includes(kind)
    ? use.lines
    : kind === "read"
      ? undefined
      : use.inspectors;
  if (!users) return;
  for (const line of lines) {
    users[line] ??= [];
    addOnce(users[line], test);
  }
}

function addOutsideUse(
  use: FileUse,
  kind: string,
  lines: number[],
  moment: "atImport" | "atExit",
): void {
  const lists: Record<string, Lines> = {
    line: moment,
    shared: moment,
    signature: "signaturesRead",
    bytecode: "bytecodeRead",
  };
  const list = lists[kind];
  if (list) use[list].push(...lines);
}

export interface Observed {
  observation: Observation;
  outcome: Outcome;
}

/** Runs tests to the end, whatever fails, and gathers what they report. */
export async function observe(
  pool: Pool,
  worker: Worker,
  level: Level,
  trial: Trial,
  options: TrialOptions = {},
): Promise<Observed> {
  const observation = new Observation(
    worker.copy.root,
    new Set(pool.workspace.project.layout.sources),
  );
  const onReply = (reply: Reply) => {
    observation.add(reply);
    options.onReply?.(reply);
  };
  const outcome = await pool.run(
    worker,
    level,
    { ...trial, observe: true },
    { ...options, onReply },
  );
  const hasNoTests = observation.collected?.count === 0;
  if (
    !observation.finished &&
    !hasNoTests &&
    (outcome.failed !== undefined || observation.collected)
  ) {
    const message = outcome.timedOut
      ? "It ran past its time limit."
      : `Python ended with code ${outcome.code}.\n${outcome.output}`;
    observation.failures.push({ test: outcome.failed ?? outcome.lastTest, message });
  } else if (outcome.failed !== undefined && observation.failures.length === 0 && !hasNoTests) {
    observation.failures.push({ test: "", message: outcome.output });
  }
  return { observation, outcome };
}

type Traced = { tests: readonly { id: string }[]; uses: ReadonlyMap<string, FileUse> };

/** By file, the lines that other tests ran in one traced run than in another. */
export function linesThatDiffer(first: Traced, second: Traced): Map<string, number[]> {
  const firstIds = new Set(first.tests.map(({ id }) => id));
  const common = new Set(second.tests.map(({ id }) => id).filter((id) => firstIds.has(id)));
  const users = ({ tests, uses }: Traced, path: string, line: string) =>
    new Set(
      (uses.get(path)?.lines[line] ?? [])
        .map((index) => tests[index]?.id ?? "")
        .filter((id) => common.has(id)),
    );
  const differing = (path: string) =>
    Object.keys({ ...first.uses.get(path)?.lines, ...second.uses.get(path)?.lines }).filter(
      (line) => {
        const [before, after] = [users(first, path, line), users(second, path, line)];
        return before.size !== after.size || [...before].some((id) => !after.has(id));
      },
    );
  const paths = new Set([...first.uses.keys(), ...second.uses.keys()]);
  return new Map([...paths].map((path) => [path, differing(path).map(Number)]));
}
