import { z } from "zod";
import { quotedTail, shortened } from "../model/wording.js";
import type { Passed, Prover, Refusal } from "../new-tests/prover.js";
import type { BatchClient } from "../provider/batches.js";
import { fenced, prompt } from "../provider/prompt.js";
import { between, oneOf } from "../provider/reply-schema.js";
import type { Session } from "../workspace/session.js";
import type { AssertionCheck } from "./assertion-check.js";
import { type Draft, splitTests } from "./drafts.js";
import type { InitialCoverage } from "./initial-coverage.js";
import type { TestedFile } from "./subject.js";
import { commonParts, type TestProposal, testsQuestion, type Wanted } from "./test-prompts.js";

const MOST_REPAIRS = 3;
const MOST_TESTS_IN_A_REPLY = 200;
const OUTPUT_LINES = 15;

export interface PossibleBug extends Refusal<Draft> {
  /** The model's account of the bug. */
  explanation?: string;
}

/** Why a test was refused, with all that pytest said. */
export function refusalText({ reason, output }: Refusal<Draft>): string {
  return [reason, output].filter(Boolean).join("\n");
}

/** Proposes tests, runs them, and sends those that are refused back for repair. */
export class TestLoop {
  readonly possibleBugs: PossibleBug[] = [];
  readonly rejected: Refusal<Draft>[] = [];
  private readonly seen = new Set<string>();

  constructor(
    readonly session: Session,
    readonly subject: TestedFile,
    readonly initial: InitialCoverage,
    readonly prover: Prover,
    readonly client: BatchClient,
    private readonly assertions: AssertionCheck,
  ) {}

  /** Asks for tests with the prompt of this name, and returns those that pass. */
  async requestTests(name: string, wanted: Wanted[]): Promise<Passed<Draft>[]> {
    this.report("Asking the model for tests");
    const question = testsQuestion(name, this.subject, this.client.model.room);
    const replies = await this.client.askInBatches(wanted, question);
    const proposals = replies.flatMap(({ tests }) => tests.slice(0, MOST_TESTS_IN_A_REPLY));
    let drafts = (await this.newDrafts(proposals, 0)).flat();
    const kept: Passed<Draft>[] = [];
    for (let repairs = 0; drafts.length > 0; repairs++) {
      this.report(repairs === 0 ? "Running the proposed tests" : "Running the repaired tests");
      const screened = await this.prover.screen(drafts.filter((each) => !each.problem));
      const checked = await this.assertions.screen(screened.passed);
      const refused = [...screened.refused, ...checked.refused];
      kept.push(...checked.passed);
      const refusals = drafts.flatMap((draft) =>
        draft.problem
          ? { candidate: draft, reason: draft.problem }
          : refused.filter(({ candidate }) => candidate === draft),
      );
      drafts = await this.repair(refusals, repairs + 1);
    }
    return kept;
  }

  private report(stage: string): void {
    this.session.context.onProgress?.({ stage });
  }

  /** The tests of each proposal, less those that have been tried already. */
  private async newDrafts(proposals: TestProposal[], repairs: number): Promise<Draft[][]> {
    const { destination, source, framework } = this.subject;
    const subject = { module: destination.module, text: source.text, framework };
    const split = await splitTests(this.session, subject, proposals);
    return proposals.map(({ target }, index) =>
      (split[index] ?? [])
        .filter(({ source }) => !this.seen.has(source) && this.seen.add(source))
        .map((draft) => ({ ...draft, destination, target, repairs })),
    );
  }

  /** Returns the new drafts. A refused test that gets none is given up. */
  private async repair(refused: Refusal<Draft>[], round: number): Promise<Draft[]> {
    const { subject, client } = this;
    const labelOf = (each: Refusal<Draft>) => `T${refused.indexOf(each) + 1}`;
    const described = (each: Refusal<Draft>) =>
      `${labelOf(each)}:\n${fenced(each.candidate.source)}\n${fenced(quotedTail(refusalText(each), OUTPUT_LINES), "")}`;
    const asked = round <= MOST_REPAIRS ? refused : [];
    if (asked.length > 0) this.report("Asking the model for repairs");
    const replies = await client.askInBatches(asked, {
      most: 40,
      tokensEach: 200,
      request(batch) {
        const targets = new Set(batch.map(({ candidate }) => candidate.target));
        const tested = subject.functions.filter(({ qualifiedName }) => targets.has(qualifiedName));
        const lines = (tested.length > 0 ? tested : subject.functions).map(({ line }) => line);
        return prompt("repair-tests", {
          ...commonParts(subject, { lines, room: client.model.room }),
          tests: batch.map(described).join("\n\n"),
        });
      },
      schema(batch) {
        const text = z.string().nullish();
        const repair = z.object({ test: oneOf(batch.map(labelOf)), code: text, bug: text });
        return z.object({ repairs: between(1, batch.length, repair) });
      },
    });
    const repairs = replies.flatMap((reply) => reply.repairs);
    const answers = refused.map((refusal) => {
      const { code, bug } = repairs.find(({ test }) => test.trim() === labelOf(refusal)) ?? {};
      const explanation = (refusal.suspectsCode && bug?.trim()) || undefined;
      const { target } = refusal.candidate;
      return { refusal, explanation, target, code: explanation ? "" : (code ?? "") };
    });
    const repaired = answers.filter(({ code }) => code);
    // A possible bug is kept as such if its repair cannot even be run.
    const drafts = (await this.newDrafts(repaired, round)).map((own, index) =>
      repaired[index]?.refusal.suspectsCode ? own.filter(({ problem }) => !problem) : own,
    );
    for (const answer of answers) {
      if (!drafts[repaired.indexOf(answer)]?.length)
        await this.giveUp(answer.refusal, answer.explanation);
    }
    return drafts.flat();
  }

  /** A test is held against the code only if it fails again, with no other test in the run. */
  private async giveUp(refusal: Refusal<Draft>, explanation: string | undefined): Promise<void> {
    if (!refusal.suspectsCode) this.rejected.push(refusal);
    else if ((await this.prover.screen([refusal.candidate])).refused[0]?.suspectsCode)
      this.possibleBugs.push({
        ...refusal,
        explanation: explanation && shortened(explanation, 500),
      });
    else this.rejected.push({ ...refusal, reason: "It is flaky: it failed, then passed alone." });
  }
}
