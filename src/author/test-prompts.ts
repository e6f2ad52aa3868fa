import { z } from "zod";
import { shortened } from "../model/wording.js";
import { fenced, prompt } from "../provider/prompt.js";
import { excerpt } from "./excerpt.js";
import type { Subject } from "./subject.js";

const EXAMPLE_CHARACTERS = 3000;
/** Free keys allow few requests, and one reply has room for this many functions' tests. */
export const FUNCTIONS_PER_REQUEST = 12;

export const proposalsSchema = z.object({
  tests: z.array(
    z.object({
      target: z.string().default("").describe("The function that it tests, as it was listed."),
      code: z.string(),
    }),
  ),
});
export type Proposal = z.infer<typeof proposalsSchema>["tests"][number];

export const repairsSchema = z.object({
  repairs: z.array(
    z.object({
      test: z.string().describe("The test's label, such as T1."),
      bug: z.string().nullish(),
      code: z.string().nullish(),
    }),
  ),
});

function className(module: string): string {
  const words = (module.split(".").at(-1) ?? "").split("_");
  return `Test${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("")}`;
}

/** What every request for tests ends with: the rules, and the code that holds `lines`. */
export function rulesFor(subject: Subject, lines: number[]): string {
  const { source, framework, example } = subject;
  const { module } = subject.destination;
  return prompt("test-rules", {
    module,
    file: source.path,
    framework: prompt(framework, { className: className(module) }),
    example: example
      ? prompt("example", {
          file: example.path,
          source: fenced(shortened(example.text, EXAMPLE_CHARACTERS)),
        })
      : "",
    source: excerpt(source, lines),
  });
}
