import { z } from "zod";
import { mutatedFiles } from "../judge/execute/mutation.js";
import { plural } from "../model/wording.js";
import { KillingTests } from "../new-tests/killing-tests.js";
import { Prover } from "../new-tests/prover.js";
import { withRunner } from "../new-tests/runner.js";
import { TestFileLayout } from "../new-tests/test-files.js";
import type { BatchClient } from "../provider/batches.js";
import type { Session } from "../workspace/session.js";
import { type KillTarget, killWithModel } from "./kill-proposals.js";
import { findSubject } from "./subject.js";

export const adviceSchema = z.object({
  summary: z.string(),
  recommendations: z.array(
    z.object({
      mutant: z.string(),
      function: z.string(),
      test: z.string().describe("It has passed on the code, and failed on the mutant."),
    }),
  ),
});
export type Advice = z.infer<typeof adviceSchema>;

/** The model's tests for undetected mutants of one file. Only those that are proven are advised. */
export async function adviseTests(
  session: Session,
  client: BatchClient,
  path: string,
  targets: KillTarget[],
  confine: boolean,
): Promise<Advice> {
  const { project, context } = session;
  const { destination, source } = await findSubject(project, { path, functions: [] }, context);
  const proven = await withRunner(
    session,
    { mayFork: true, confine, mayConnect: !confine },
    (runner) => {
      const tests = new KillingTests(
        new Prover(runner, new TestFileLayout(project, context)),
        {
          destinationOf: () => destination,
          mutatedFile: (mutant) => mutatedFiles([mutant], { get: () => source }),
        },
        context,
      );
      const named = targets.map((target) => ({ ...target, module: destination.module }));
      return killWithModel(session, client, tests, named);
    },
  );
  const recommendations = targets.flatMap(({ mutant }) => {
    const test = proven.find((each) => each.mutant === mutant)?.source;
    return test ? { mutant: mutant.id, function: mutant.function, test } : [];
  });
  const asked = plural(targets.length, "undetected mutant");
  return {
    summary: `The model's tests kill ${recommendations.length} of ${asked} with no witness.`,
    recommendations,
  };
}
