import { ExitCode } from "../../model/errors.js";
import { auditText } from "../../text/audit.js";
import { tryText } from "../../text/trials.js";
import { defineCommand } from "../command.js";
import { JOBS, SKIP_FAILING } from "./mutation.js";

const tryCommand = defineCommand<{
  revert?: string;
  save?: boolean;
  jobs?: number;
  skipFailing?: boolean;
}>({
  usage: "try [files...]",
  description:
    "Judge mutants of your own: diffs, or JSON lists of file, old and new. `-` is stdin.",
  passesOn: "test arguments",
  options: (command) =>
    command
      .option(
        "--revert <commit>",
        "undo a fix's changes to the sources, and see which tests notice",
      )
      .option("--save", "add them to mutsieve-mutants.toml, to count in every run")
      .option(...JOBS)
      .option(...SKIP_FAILING),
  async answer({ flags, args, passedOn, context, style }) {
    const { readGivenMutants } = await import("../../mutants/custom/given-file.js");
    const { tryMutants } = await import("../../operations/try.js");
    const mutants = (await Promise.all(args.map(readGivenMutants))).flat();
    const result = await tryMutants({ ...flags, mutants, pytestArgs: passedOn }, context);
    const hasInvalid = result.mutants.some(({ status }) => status === "invalid");
    return {
      result,
      text: tryText(result, style),
      exitCode: hasInvalid ? ExitCode.Usage : ExitCode.Done,
    };
  },
});

const auditCommand = defineCommand<{
  since?: string;
  operators?: string;
  jobs?: number;
  skipFailing?: boolean;
}>({
  usage: "audit [targets...]",
  description:
    "Name the tests that kill nothing, only crash or repeat others. Give tests, or code to audit the tests of.",
  passesOn: "test arguments",
  options: (command) =>
    command
      .option(
        "--since <ref>",
        "only tests that are new or edited since the merge base with this git ref",
      )
      .option("--operators <set>", "which mutants to try: all (default), mutmut, or names")
      .option(...JOBS)
      .option(...SKIP_FAILING),
  async answer({ flags, args, passedOn, context, style }) {
    const { audit } = await import("../../operations/audit.js");
    const result = await audit({ ...flags, targets: args, pytestArgs: passedOn }, context);
    return { result, text: auditText(result, style) };
  },
});

export const TRIAL_COMMANDS = [tryCommand, auditCommand];
