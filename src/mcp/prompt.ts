export const INSTRUCTIONS =
  "Mutation testing for Python projects. The loop: run_mutmut, prioritize_survivors, show_mutant, write a test, run_tests, rerun_mutmut_on_survivor. A long call returns a job_id for job_status.";

export const LOOP_PROMPT = {
  name: "strengthen_tests",
  title: "Strengthen the tests",
  description:
    "Find the gaps that matter in a Python project's tests, and close them one at a time.",
  arguments: [
    {
      name: "target",
      description: "A path, module or function. Default: the whole project.",
      required: false,
    },
  ],
};

export function loopPromptText(target: string | undefined): string {
  return [
    "Strengthen this project's tests with mutation testing.",
    `1. Call run_mutmut with options "--operators all"${target ? ` and target ${JSON.stringify(target)}` : ""}. If it returns a job_id, call job_status until it finishes. If it cannot start, call check_setup.`,
    "2. Call prioritize_survivors with limit 3, and work from the top. Leave cosmetic and likely equivalent survivors alone.",
    "3. Call show_mutant. Work out what a user of this code would see go wrong; a witness, if there is one, shows it.",
    "4. Add a test of that behaviour through the public API, in the project's style. Do not assert on wording, and do not edit the source to remove a mutant. If the present behaviour looks like a bug, say so instead of pinning it.",
    "5. Call run_tests on the new test, which must pass. Then call rerun_mutmut_on_survivor, which must say killed.",
    "6. Repeat from 2 until no material survivor is left. Repeat the call of step 1, and report the score before and after, the tests that you added, and the survivors that you left and why.",
  ].join("\n");
}
