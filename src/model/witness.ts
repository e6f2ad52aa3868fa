import { z } from "zod";

/** A witness as the body of a test: it passes on the original, and fails on the mutant. */
export const exampleSchema = z.object({
  name: z.string().describe("A name for the test function."),
  imports: z.array(z.string()),
  fixtures: z.array(z.string()).describe("The pytest fixtures that the body uses."),
  body: z.string(),
  source: z
    .string()
    .optional()
    .describe("The whole module, for a test that comes from one of the project's own."),
  beside: z.string().optional().describe("The test file whose fixtures and style it uses."),
});
export type Example = z.infer<typeof exampleSchema>;

/** An example as a test with its imports, ready to paste into a test file. */
export function testSource({ name, imports, fixtures, body, source }: Example): string {
  if (source) return source.trimEnd();
  const test = `def ${name}(${fixtures.join(", ")}):\n${body.trimEnd().replace(/^(?=.)/gm, "    ")}`;
  return imports.length > 0 ? `${imports.join("\n")}\n\n\n${test}` : test;
}

/** Additions to an existing test file, which `kill --in-place` makes. */
export const editSchema = z.object({
  file: z.string(),
  digest: z.string().describe("Of the file's code when the search read it."),
  test: z.string().describe("The test function that gets the assertion, or that is added."),
  changes: z
    .array(z.tuple([z.int(), z.int(), z.string()]))
    .describe("Two offsets in that code, counted in code points, and the text between them."),
  imports: z.array(z.string()),
});
export type Edit = z.infer<typeof editSchema>;

export const causeSchema = z
  .enum(["unreached", "same", "hidden", "unrepeatable"])
  .describe(
    "The line never ran; it gave no other value; it did, and nothing showed that; or no test of the difference held.",
  );
export type Cause = z.infer<typeof causeSchema>;

const description = z.string().describe("One sentence for the reader.");

/** What one search for a call that tells a mutant from the original came to. */
export const witnessSchema = z.discriminatedUnion("outcome", [
  z.object({
    outcome: z.literal("found"),
    description,
    example: exampleSchema,
    existingTest: z
      .object({ id: z.string(), shouldAssert: z.string() })
      .optional()
      .describe("A test that already makes these calls, and does not look at the difference."),
    edit: editSchema
      .optional()
      .describe("That assertion, or else the example as a new test after the one it comes from."),
    doubt: z
      .string()
      .optional()
      .describe("Why the original's behaviour looks wrong. A person should check it."),
  }),
  /** The calls that were tried differ only in a message, a `repr` or log output. */
  z.object({ outcome: z.literal("wording"), description }),
  /** No difference showed, which proves nothing. `calls` counts the tries that ran the mutant's line. */
  z.object({
    outcome: z.literal("none"),
    description,
    calls: z.number(),
    cause: causeSchema.optional(),
  }),
  /** No search was made, or it was not finished; the description says why. */
  z.object({
    outcome: z.literal("skipped"),
    description,
    unfinished: z
      .object({
        /** How many times the usual CPU time the next search gets. */
        effort: z.number(),
      })
      .optional()
      .describe("Time ran out. The next search gets more."),
  }),
]);
export type Witness = z.infer<typeof witnessSchema>;
export type FoundWitness = Extract<Witness, { outcome: "found" }>;

export function isUnfinished(witness: Witness | undefined): boolean {
  return witness?.outcome === "skipped" && witness.unfinished !== undefined;
}
