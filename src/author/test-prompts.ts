import { z } from "zod";
import type { AnalyzedFunction } from "../project/analysis.js";
import type { Question } from "../provider/batches.js";
import { fenced, prompt } from "../provider/prompt.js";
import { atMost, oneOf } from "../provider/reply-schema.js";
import { excerpt, type Focus } from "./excerpt.js";
import type { TestedFile } from "./subject.js";

/** The example's share of a request. A small model gets too little of it to be of use, so none. */
const EXAMPLE = { share: 1 / 30, least: 500, most: 3000 };

export interface TestProposal {
  /** The function that it tests. */
  target: string;
  code: string;
}

function className(module: string): string {
  const words = (module.split(".").at(-1) ?? "").split("_");
  return `Test${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("")}`;
}

function exampleOf({ example }: TestedFile, room: number): string {
  const most = Math.min(room * EXAMPLE.share, EXAMPLE.most);
  if (!example || most < EXAMPLE.least) return "";
  const { text } = example;
  const start = text.length > most ? text.slice(0, text.lastIndexOf("\n", most)) : text;
  return prompt("example", { source: fenced(start) });
}

/** The parts that every request for tests has. The code comes first, where servers cache it. */
export function commonParts(subject: TestedFile, focus: Focus) {
  const { module } = subject.destination;
  const names = { className: className(module) };
  const outlines = {
    pytest: "def test_...():\\n    assert ...",
    unittest: `class ${names.className}(unittest.TestCase):\\n    def test_...(self):\\n        ...`,
  };
  const isAsync = subject.functions.some((each) => each.isAsync && focus.lines.includes(each.line));
  const coroutines = isAsync && subject.framework === "pytest" ? " Await with `asyncio.run`." : "";
  return {
    subject: prompt("subject", {
      module,
      example: exampleOf(subject, focus.room),
      source: excerpt(subject.source, focus),
    }),
    rules: prompt("test-rules", { framework: prompt(subject.framework, names) + coroutines }),
    outline: outlines[subject.framework],
  };
}

/** A function to write tests for. */
export interface Wanted {
  owner: AnalyzedFunction;
  mostTests: number;
  notes?: Focus["notes"];
}

/** `name` is that of the prompt. */
export function testsQuestion(
  name: string,
  subject: TestedFile,
  room: number,
): Question<Wanted, { tests: TestProposal[] }> {
  const targetsOf = (batch: Wanted[]) => batch.map(({ owner }) => owner.qualifiedName);
  return {
    most: 12,
    tokensEach: 700,
    request(batch) {
      const lines = batch.map(({ owner }) => owner.line);
      const notes = new Map(batch.flatMap((each) => [...(each.notes ?? [])]));
      const targets = targetsOf(batch);
      const names = targets.map((target) => `\`${target}\``).join(", ");
      return prompt(name, {
        ...commonParts(subject, { lines, room, notes }),
        functions: targets.length > 1 ? `each of ${names}` : names,
        target: targets[0] ?? "",
      });
    },
    schema(batch) {
      const test = z.object({ target: oneOf(targetsOf(batch)).default(""), code: z.string() });
      const most = batch.reduce((sum, { mostTests }) => sum + mostTests, 0);
      return z.object({ tests: atMost(most, test) });
    },
  };
}
