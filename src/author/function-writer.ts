import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import type { Model } from "../provider/model.js";
import { fenced, prompt } from "../provider/prompt.js";
import { withoutFence } from "../provider/reply.js";
import { atMost, oneOf } from "../provider/reply-schema.js";
import { ModelError } from "../provider/service-errors.js";
import type { Helper } from "../system/helper.js";

const MOST_REPAIRS = 3;
const MOST_SPECIFICATIONS = 3;
const CASES_SHOWN = 25;

export const specificationSchema = z.object({
  name: z.string(),
  parameters: z.array(z.object({ name: z.string(), type: z.string() })),
  returnType: z.string(),
  docstring: z.string(),
});
export type Specification = z.infer<typeof specificationSchema>;

const caseSchema = z.object({
  inputs: z.string().describe("As keyword arguments in Python."),
  expected: z.string().describe("As Python shows it."),
  raises: z.boolean().optional().describe("`expected` names an exception."),
});
const outcomeSchema = z.object({
  passed: z.boolean(),
  actual: z.string().optional(),
  error: z.string().optional(),
});
export const caseResultSchema = caseSchema.extend(outcomeSchema.shape);
export type CaseResult = z.infer<typeof caseResultSchema>;

const problemSchema = z.object({ problem: z.string().nullable() });
const casesSchema = problemSchema.extend({
  cases: z.array(caseSchema),
  names: z.array(z.string()).default([]),
});
const checkedCodeSchema = problemSchema.extend({
  code: z.string(),
  results: z.array(outcomeSchema),
});

export interface WrittenFunction {
  specification: Specification;
  code: string;
  cases: CaseResult[];
  repairs: number;
  modelFailure?: string;
}

export interface Task {
  requirement: string;
  /** JSON text. */
  cases: string | undefined;
  tolerance: number;
}

const failedIn = (cases: CaseResult[]) => cases.filter(({ passed }) => !passed);

function stubOf({ name, parameters, returnType, docstring }: Specification): string {
  const listed = parameters.map((each) => `${each.name}: ${each.type}`).join(", ");
  return `def ${name}(${listed}) -> ${returnType}:\n    """${docstring}"""`;
}

function feedbackOn(answer: string, problem: string): string {
  return prompt("feedback", { answer: fenced(answer, ""), problem: fenced(problem, "") });
}

function unusableReply(what: string, problem: string): ModelError {
  const fix =
    "Word the requirement more plainly, or name another model with --model or MUTSIEVE_MODEL.";
  return new ModelError("unreadable", `The model gave no usable ${what}. ${problem}`, fix);
}

/** From a requirement to checked code, with the `author.function` helper. */
export class FunctionWriter {
  private constructor(
    private readonly helper: Helper,
    private readonly model: Model,
    private readonly context: Context,
    private readonly requirement: string,
    private readonly cases: z.infer<typeof caseSchema>[],
    /** The inputs of the cases. */
    private readonly names: string[],
  ) {}

  /** Throws, before any request, if the cases are malformed or disagree. */
  static async start(helper: Helper, model: Model, task: Task, context: Context) {
    helper.send({ cases: task.cases, tolerance: task.tolerance });
    const { problem, cases, names } = await helper.expect(casesSchema);
    if (problem === null)
      return new FunctionWriter(helper, model, context, task.requirement, cases, names);
    throw new MutsieveError(
      problem,
      'Give cases such as [{"inputs": {"a": 1, "b": 2}, "expected": 3}], all with the same input names.',
    );
  }

  /** A case may take 600 characters, and those shown should leave most of the room free. */
  private get casesShown(): number {
    return Math.min(CASES_SHOWN, Math.ceil(this.model.room / 2000));
  }

  /** The specification's schema. If there are cases, their inputs fix the parameters' names. */
  private replySchema(): z.ZodType<Specification> {
    if (this.names.length === 0) return specificationSchema;
    const parameter = z.object({ name: oneOf(this.names), type: z.string() });
    return specificationSchema.extend({ parameters: atMost(this.names.length, parameter) });
  }

  private request(name: string, feedback: string, specification?: Specification): string {
    const shown = this.cases
      .slice(0, this.casesShown)
      .map(({ inputs, expected, raises }) => `(${inputs}) ${raises ? "raises" : "->"} ${expected}`);
    return prompt(name, {
      requirement: fenced(this.requirement, ""),
      specification: specification ? fenced(stubOf(specification)) : "",
      name: specification?.name ?? "",
      cases: shown.length > 0 ? prompt("cases", { cases: fenced(shown.join("\n"), "") }) : "",
      feedback,
    });
  }

  private check({ name, parameters }: Specification, code?: string): void {
    this.helper.send({ name, parameters: parameters.map((each) => each.name), code });
  }

  private async specify(): Promise<Specification> {
    this.context.onProgress?.({ stage: "Asking the model for a specification" });
    for (let attempt = 1, feedback = ""; ; attempt++) {
      const request = this.request("specification", feedback);
      const specification = await this.model.ask(request, this.replySchema());
      this.check(specification);
      const { problem } = await this.helper.expect(problemSchema);
      if (problem === null) return specification;
      if (attempt === MOST_SPECIFICATIONS) throw unusableReply("specification", problem);
      feedback = feedbackOn(JSON.stringify(specification), problem);
    }
  }

  private async attempt(specification: Specification, feedback: string) {
    this.context.onProgress?.({
      stage: `Asking the model for ${feedback ? "a repair" : "the code"}`,
    });
    const request = this.request("function", feedback, specification);
    const reply = await this.model.ask(request, z.object({ code: z.string() }));
    this.check(specification, withoutFence(reply.code));
    const { code, problem, results } = await this.helper.expect(checkedCodeSchema);
    const cases = this.cases.map((each, index) => ({ ...each, passed: false, ...results[index] }));
    return { code, problem, cases };
  }

  /** The first code that passes every case, or else the code that failed the fewest. */
  async write(): Promise<WrittenFunction> {
    const specification = await this.specify();
    let best: Omit<WrittenFunction, "repairs"> | undefined;
    for (let repairs = 0, feedback = ""; ; repairs++) {
      const tried = await this.attempt(specification, feedback).catch((error) => {
        if (error instanceof ModelError) return error;
        throw error;
      });
      if (tried instanceof ModelError) {
        if (!best) throw tried;
        return { ...best, repairs: repairs - 1, modelFailure: tried.message };
      }
      const { code, problem, cases } = tried;
      const failed = failedIn(cases);
      if (problem === null && (!best || failed.length < failedIn(best.cases).length))
        best = { specification, code, cases };
      const isLast = repairs === MOST_REPAIRS;
      if (best && (isLast || failedIn(best.cases).length === 0)) return { ...best, repairs };
      if (isLast) throw unusableReply("code", problem ?? "");
      const failures = failed
        .slice(0, this.casesShown)
        .map(
          ({ inputs, expected, raises, actual, error }) =>
            `(${inputs}) must ${raises ? "raise" : "give"} ${expected}, but ${error ?? `gave ${actual}`}`,
        );
      feedback = feedbackOn(code, problem ?? failures.join("\n"));
    }
  }
}
