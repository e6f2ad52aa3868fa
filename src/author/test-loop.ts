import { shortened } from "../model/wording.js";
import type { Asker } from "../provider/asker.js";
import { fenced, prompt } from "../provider/prompt.js";
import type { Draft } from "./drafts.js";
import {
  failsAlone,
  isPassed,
  isRefused,
  type Passed,
  type Refused,
  screen,
  type Workshop,
} from "./screening.js";
import {
  FUNCTIONS_PER_REQUEST,
  type Proposal,
  proposalsSchema,
  repairsSchema,
  rulesFor,
} from "./test-prompts.js";

const MOST_REPAIRS = 3;
const REPAIRS_PER_REQUEST = 40;
const MOST_TESTS_IN_A_REPLY = 200;

export interface Suspicion extends Refused {
  /** The model's account of the bug. */
  explanation?: string;
}

/** Proposes tests, runs them, and sends those that are refused back for repair. */
export class TestLoop {
  readonly possibleBugs: Suspicion[] = [];
  readonly rejected: Refused[] = [];
  private readonly seen = new Set<string>();

  constructor(
    readonly shop: Workshop,
    readonly asker: Asker,
  ) {}

  /** Asks for tests about `items`, and returns those that pass. */
  async obtain<Item>(items: Item[], request: (batch: Item[]) => string): Promise<Passed[]> {
    this.report("Asking Gemini for tests");
    const replies = await this.asker.askAbout(
      items,
      FUNCTIONS_PER_REQUEST,
      request,
      proposalsSchema,
    );
    let drafts: Draft[] = [];
    for (const { tests } of replies)
      for (const proposal of tests.slice(0, MOST_TESTS_IN_A_REPLY))
        drafts.push(...(await this.unseen(proposal, 0)));
    const passed: Passed[] = [];
    for (let repairs = 0; drafts.length > 0; repairs++) {
      this.report(repairs === 0 ? "Running the proposed tests" : "Running the repaired tests");
      const findings = await screen(this.shop, drafts);
      passed.push(...findings.filter(isPassed));
      drafts = await this.repair(findings.filter(isRefused), repairs < MOST_REPAIRS);
    }
    return passed;
  }

  private report(stage: string): void {
    this.shop.bench.pool.context.onProgress?.({ stage });
  }

  /** A test that has been tried already would only come to the same. */
  private async unseen(proposal: Proposal, repairs: number): Promise<Draft[]> {
    const drafts = await this.shop.drafting.split(proposal, repairs);
    return drafts.filter(({ source }) => !this.seen.has(source) && this.seen.add(source));
  }

  /** Returns the new drafts. A refused test that gets none is given up. */
  private async repair(refused: Refused[], mayAsk: boolean): Promise<Draft[]> {
    const { subject } = this.shop;
    const labelOf = (each: Refused) => `T${refused.indexOf(each) + 1}`;
    const described = (each: Refused) =>
      `${labelOf(each)}:\n${fenced(each.draft.source)}\n${fenced(each.reason, "")}`;
    const request = (batch: Refused[]) => {
      const targets = new Set(batch.map(({ draft }) => draft.target));
      const tested = subject.functions.filter(({ qualifiedName }) => targets.has(qualifiedName));
      return prompt("repair-tests", {
        tests: batch.map(described).join("\n\n"),
        rules: rulesFor(
          subject,
          tested.map(({ line }) => line),
        ),
      });
    };
    const asked = mayAsk ? refused : [];
    if (asked.length > 0) this.report("Asking Gemini for repairs");
    const replies = await this.asker.askAbout(asked, REPAIRS_PER_REQUEST, request, repairsSchema);
    const repairs = replies.flatMap((reply) => reply.repairs);
    const drafts: Draft[] = [];
    for (const each of refused) {
      const { code, bug } = repairs.find(({ test }) => test.trim() === labelOf(each)) ?? {};
      const { target, repairs: earlier } = each.draft;
      const explanation = (each.accusesCode && bug?.trim()) || undefined;
      const repaired = code && !explanation ? await this.unseen({ code, target }, earlier + 1) : [];
      drafts.push(...repaired);
      if (repaired.length === 0) await this.giveUp(each, explanation);
    }
    return drafts;
  }

  private async giveUp(refused: Refused, explanation: string | undefined): Promise<void> {
    const { draft, reason, accusesCode } = refused;
    if (!accusesCode) this.rejected.push(refused);
    else if (await failsAlone(this.shop, draft))
      this.possibleBugs.push({
        ...refused,
        explanation: explanation && shortened(explanation, 500),
      });
    else
      this.rejected.push({
        draft,
        reason: `It is flaky: it failed, then passed alone.\n${reason}`,
      });
  }
}
