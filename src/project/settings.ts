import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { MutsieveError } from "../model/errors.js";
import { runnerSchema } from "../model/mutant.js";
import { operatorsInput } from "../model/operators.js";
import { readToml, tableAt } from "./config-files.js";

const texts = z.union(
  [z.array(z.string()), z.string().transform((text) => [text])],
  "expected a list of strings",
);

/** The working copy sets these, so that the tests use its interpreter and its folders. */
const OWN_VARIABLES = ["PATH", "PWD", "TMPDIR", "VIRTUAL_ENV", "PYTHONHOME"];
const WORDS = 'expected a list of words, such as ["python", "manage.py", "test"]';
const withoutNul = z.string().regex(/^[^\0]*$/, "it holds a NUL character");

const command = z.array(withoutNul, WORDS).refine(([program]) => Boolean(program), WORDS);

const variables = z
  .record(z.string(), z.union([withoutNul, z.number().transform(String)], "expected a string"))
  .superRefine((table, context) => {
    for (const name of Object.keys(table)) {
      const message = OWN_VARIABLES.includes(name)
        ? "mutsieve sets it for its working copy, so set it in your shell instead"
        : !/^[^=\0]+$/.test(name) && "it is not the name of a variable";
      if (message) context.addIssue({ code: "custom", path: [name], message });
    }
  });

const percent = z.number().min(0).max(100);

/** `[tool.mutsieve]` in pyproject.toml. */
export const settingsSchema = z.object({
  source_paths: texts
    .optional()
    .describe("Files and folders to mutate. Default: mutmut's setting, then discovery."),
  exclude: texts.optional().describe("Paths or patterns not to mutate. `*` also matches `/`."),
  python: z.string().optional().describe("The interpreter, as `--python`."),
  venv: z.string().optional().describe("The virtual environment, as `--venv`."),
  runner: runnerSchema.optional().describe("`fast`, `fresh` or `mutmut`, as `--runner`."),
  operators: operatorsInput
    .optional()
    .describe("`mutmut`, `all` or a list of [operators](operators.md), as `--operators`."),
  jobs: z.int().min(1).optional().describe("Mutants judged at once, as `--jobs`."),
  test_command: command
    .optional()
    .describe(
      "The [command that runs the tests](#the-test-command). `python` is the project's interpreter.",
    ),
  env: variables.optional().describe("Environment variables for every run of the tests."),
  disposable: texts
    .optional()
    .describe("Servers (`host:port`) and outside paths that [mutants may change](databases.md)."),
  reset_command: command
    .optional()
    .describe("Puts a disposable server or path back as the tests expect it, before each run."),
  pytest_args: texts.optional().describe("Arguments for every run of pytest."),
  skip_failing: z.boolean().optional().describe("Go on without tests that fail with no mutant."),
  timeout_multiplier: z
    .number()
    .positive()
    .optional()
    .describe(
      "A test may use this many times its usual CPU time. Default: mutmut's setting, then 10.",
    ),
  timeout_constant: z
    .number()
    .positive()
    .optional()
    .describe("Seconds of CPU time added to each limit. Default: mutmut's setting, then 3."),
  memory_limit_mb: z
    .int()
    .min(64)
    .optional()
    .describe("Memory for one mutant. Default: 2048 more than twice the suite's peak."),
  do_not_copy: texts.optional().describe("Paths or patterns left out of the working copy."),
  witness_search: z
    .boolean()
    .optional()
    .describe("Set to false to turn the search for witnesses off."),
  witness_exclude: texts
    .optional()
    .describe(
      "Paths or dotted names, as patterns, of code that the search for witnesses must not call.",
    ),
  min_score: percent.optional().describe("The gate's floor for the score, as `--min-score`."),
  min_score_by_path: z
    .record(z.string(), percent)
    .optional()
    .describe("The gate's floors for paths or patterns."),
  max_material_survivors: z
    .int()
    .min(0)
    .optional()
    .describe("The gate's limit on material survivors."),
  max_timeouts: z.int().min(0).optional().describe("The gate's limit on timeouts."),
  baseline: z.string().optional().describe("An earlier JSON report, as `--baseline`."),
  refuse_new_acceptances: z
    .boolean()
    .optional()
    .describe("Fail the gate on acceptances that the baseline does not have."),
  refuse_lost_kills: z
    .boolean()
    .optional()
    .describe("With `--since`, fail the gate on survivors that a changed test used to kill."),
  fail_on_unchecked: z
    .boolean()
    .optional()
    .describe("With `--since`, fail the gate on changed lines that no mutant checks."),
});
export type Settings = z.infer<typeof settingsSchema>;

export function readSettings(root: string): Settings {
  const table = tableAt(readToml(root, "pyproject.toml"), "tool", "mutsieve") ?? {};
  const known = Object.keys(settingsSchema.shape);
  const entries = Object.entries(table).map(([key, value]) => {
    const name = key.replaceAll("-", "_");
    if (known.includes(name)) return [name, value];
    throw new MutsieveError(
      `pyproject.toml: [tool.mutsieve] has no setting "${key}".`,
      `Did you mean "${closest(name, known)}"?`,
    );
  });
  const parsed = settingsSchema.safeParse(Object.fromEntries(entries));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw new MutsieveError(
    `pyproject.toml: [tool.mutsieve] ${problems.join("; ")}.`,
    "Correct the setting and run again.",
  );
}
