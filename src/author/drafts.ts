import { z } from "zod";
import type { Candidate } from "../new-tests/test-files.js";
import { withoutFence } from "../provider/reply.js";
import { askHelper } from "../system/helper.js";
import type { Session } from "../workspace/session.js";
import type { Framework } from "./subject.js";

const splitSchema = z.object({
  name: z.string(),
  source: z.string(),
  /** Why it is not worth running. */
  problem: z.string().nullable(),
});
type Split = z.infer<typeof splitSchema>;

/** One test that the model proposed, as a module of its own. */
export interface Draft extends Candidate, Split {
  /** The function that it tests. */
  target: string;
  repairs: number;
}

export interface Written {
  code: string;
  /** Imports and fixtures that the model was shown, and may use without repeating them. */
  support?: string[];
}

/** The tests in each piece of code, with their imports mended. `text` is the module's source. */
export async function splitTests(
  { project, context }: Pick<Session, "project" | "context">,
  subject: { module: string; text: string; framework: Framework },
  written: readonly Written[],
): Promise<Split[][]> {
  if (written.length === 0) return [];
  const pieces = written.map(({ code, support = [] }) => ({ code: withoutFence(code), support }));
  const { drafts } = await askHelper(
    "author.drafts",
    { ...subject, pieces },
    z.object({ drafts: z.array(z.array(splitSchema)) }),
    { python: project.interpreter.executable, signal: context.signal },
  );
  return drafts;
}
