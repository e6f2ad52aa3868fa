import { relative } from "node:path";
import type { Ending } from "../../model/evidence.js";
import { type FileUse, unusedFile } from "../../model/suite.js";
import type { Outcome } from "../execute/outcome.js";
import type { Reply, ReplyOf, Selection, Trial, Used } from "../execute/protocol.js";
import type { RunOptions, Worker } from "../execute/worker.js";

export interface ObservedTest {
  id: string;
  file: string;
  outcome: "passed" | "failed" | "skipped";
  seconds: number;
  opaque: boolean;
  untraced: boolean;
  setUps: number;
  holds: number[];
  directSeconds?: number;
}

export interface Failure {
  /** A test, a file that could not be collected, or empty for the run as a whole. */
  test: string;
  message: string;
  ending?: Ending;
}

type Moment = "atImport" | "atExit";

function addOnce<T>(items: T[], item: T): void {
  if (items.at(-1) !== item) items.push(item);
}

function addAll(lines: number[], more: number[]): void {
  const known = new Set(lines);
  for (const line of more) if (!known.has(line)) lines.push(line);
}

function addTestUse(use: FileUse, kind: string, lines: number[], test: number): void {
  if (kind === "read") {
    addOnce(use.readers, test);
    return;
  }
  if (kind === "shared" || kind === "resident") addAll(use[kind], lines);
  const users = ["line", "shared", "resident"].includes(kind) ? use.lines : use.inspectors;
  for (const line of lines) {
    users[line] ??= [];
    addOnce(users[line], test);
  }
}

function addOutsideUse(use: FileUse, kind: string, lines: number[], moment: Moment): void {
  if (kind === "read") use.isReadOutsideTests = true;
  const lists: Record<string, number[]> = {
    line: use[moment],
    shared: use[moment],
    resident: use.resident,
    signature: use.signaturesRead,
    bytecode: use.bytecodeRead,
  };
  lists[kind]?.push(...lines);
}

/** What one run of the tests reported, gathered as it arrives. */
export class Observation {
  readonly tests: ObservedTest[] = [];
  readonly failures: Failure[] = [];
  readonly uses = new Map<string, FileUse>();
  /** By kind of use, all the files. */
  private readonly names = new Map<string, Set<string>>();
  collected: ReplyOf<"collected"> | undefined;
  finished: ReplyOf<"finished"> | undefined;

  constructor(private readonly copyRoot: string) {}

  namesOf(...kinds: string[]): string[] {
    return [...new Set(kinds.flatMap((kind) => [...(this.names.get(kind) ?? [])]))].sort();
  }

  add(reply: Reply): void {
    if (reply.type === "uncollectable")
      this.failures.push({ test: reply.id, message: reply.message, ending: "collection" });
    else if (reply.type === "collected") {
      this.collected = reply;
      this.addUses(reply, "atImport");
    } else if (reply.type === "finished") {
      this.finished = reply;
      this.addUses(reply, "atExit");
    } else if (reply.type === "test") {
      const { id, outcome, seconds, opaque, untraced, message, setUps, holds } = reply;
      this.addUses(reply, this.tests.length);
      const file = relative(this.copyRoot, reply.path);
      this.tests.push({
        id,
        file,
        outcome,
        seconds,
        opaque,
        untraced,
        setUps,
        holds,
        directSeconds: reply.directSeconds ?? undefined,
      });
      if (outcome === "failed")
        this.failures.push({ test: id, message, ending: reply.ending ?? undefined });
    }
  }

  private addUses({ uses }: Used, user: number | Moment): void {
    for (const [kind, files] of Object.entries(uses)) {
      const names = this.names.get(kind) ?? new Set();
      this.names.set(kind, names);
      for (const [name, lines] of Object.entries(files)) {
        names.add(name);
        if (kind === "imported" || kind === "loaded") continue;
        const use = this.uses.get(name) ?? unusedFile();
        this.uses.set(name, use);
        if (typeof user === "number") addTestUse(use, kind, lines, user);
        else addOutsideUse(use, kind, lines, user);
      }
    }
  }

  /** Adds the failure of a run that ended early, or that failed though no test did. */
  conclude({ failed, ending, code, output, lastTest }: Outcome): void {
    if (this.collected?.count === 0) return;
    if (this.collected && (!this.finished || lastTest)) {
      const cause = `Python ended with code ${code}.\n${output}`;
      const message = ending === "timeout" ? "It ran past its time limit." : cause;
      this.failures.push({ test: lastTest, message, ending });
    } else if (failed !== undefined && this.failures.length === 0) {
      const message = ending === "timeout" ? "It ran past its time limit." : output;
      this.failures.push({ test: "", message, ending });
    }
  }
}

export interface Observed {
  observation: Observation;
  outcome: Outcome;
}

export interface ObserveRequest extends Selection, Pick<Trial, "trace"> {
  /** Run in a fork of the worker's stream, with or without tracebacks. */
  fork?: { explain: boolean };
}

/** Runs tests to the end, whatever fails, and gathers what they report. */
export async function observe(
  worker: Worker,
  { fork, ...request }: ObserveRequest = {},
  options: RunOptions = {},
): Promise<Observed> {
  const observation = new Observation(worker.copy.root);
  const onReply = (reply: Reply) => {
    observation.add(reply);
    options.onReply?.(reply);
  };
  const outcome = await (fork
    ? worker.fork({ ...request, ...fork, observe: true }, { ...options, onReply })
    : worker.run({ ...request, observe: true, explain: true }, { ...options, onReply }));
  observation.conclude(outcome);
  return { observation, outcome };
}
