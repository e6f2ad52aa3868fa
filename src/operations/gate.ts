import type { z } from "zod";
import { checkRules, decideGate, type GateResult, rulesFor, rulesInput } from "../gate/gate.js";
import { MutsieveError } from "../model/errors.js";
import { hasRules } from "../model/gate.js";
import { operation, pageInput, projectInput } from "../model/operation.js";
import { withResults } from "../results/results.js";
import { ensureRanks } from "../results/survivor-list.js";

export { type GateResult, gateResult } from "../gate/gate.js";

export const gateInput = projectInput.extend({ ...rulesInput.shape, ...pageInput });
export type GateInput = z.input<typeof gateInput>;

/** Checks the last run against the gate's rules. Throws if that run is stale or incomplete. */
export const gate = operation(gateInput, (input, context) =>
  withResults(input, context, async (results): Promise<GateResult> => {
    const rules = rulesFor(results.project, input, results.run.scope.since !== undefined);
    checkRules(results.project, rules);
    if (!hasRules(rules)) {
      throw new MutsieveError(
        "The gate has no rule to check.",
        "Give --min-score, --max-material-survivors or --baseline, or set one of them under [tool.mutsieve] in pyproject.toml.",
      );
    }
    const mutants = results.mutants.filter(({ inScope }) => inScope);
    await ensureRanks({ ...results, mutants }, context);
    const { offset, limit = Number.POSITIVE_INFINITY } = input;
    return decideGate(results, rules, { offset, limit });
  }),
);
