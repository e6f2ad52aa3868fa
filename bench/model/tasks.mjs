// The fixed tasks. Each runs in a new copy of the demo, with two modules that have no tests.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../scripts/commands.mjs";
import { byCommand } from "./faces.mjs";

const PRICING = "src/parcels/pricing.py";
const VALIDATION = "src/parcels/validation.py";
const ARITHMETIC = "src/parcels/arithmetic.py";

/** `heldBack` are Python expressions about `f` that the model never sees. */
function writeFunction(requirement, cases, heldBack) {
  return {
    prepare: ({ root }) => writeFileSync(join(root, "cases.json"), JSON.stringify(cases)),
    command: ["write-function", requirement, "--cases", "cases.json"],
    mcp: ["create_python_function", { requirement, test_cases: cases }],
    async measure({ status, code, specification, repairs }, { python, root }) {
      let right = 0;
      for (const check of heldBack) {
        const input = `import pytest\n${code}\nf = ${specification.name}\nassert ${check}`;
        const options = { input, cwd: root, reject: false, timeout: 60_000 };
        right += Number((await run([python, "-"], options)).exitCode === 0);
      }
      return `${status} after ${repairs} repairs; ${right} of ${heldBack.length} held-back cases`;
    },
  };
}

async function detected(root, file) {
  const { counts } = await byCommand(root, ["run", file]);
  return { killed: counts.killed + counts.timeout, total: counts.total };
}

async function plainPytest({ python, root }) {
  const options = { cwd: root, reject: false };
  const { exitCode } = await run([python, "-B", "-m", "pytest", "-p", "no:cacheprovider"], options);
  return `plain pytest ${exitCode === 0 ? "passes" : "FAILS"}`;
}

function writeTests(verb, tool, file, functions) {
  const prepare = async (place) => Object.assign(place, await detected(place.root, file));
  return {
    prepare,
    command: [verb, file, ...functions.flatMap((name) => ["-f", name])],
    mcp: [tool, { file_path: file, function_names: functions.join(" ") }],
    async measure({ kept, rejected, possibleBugs, totals, coverage }, place) {
      const refused = totals
        ? totals.rejected + totals.possibleBugs
        : rejected.length + possibleBugs.length;
      const { killed, total } = await detected(place.root, file);
      return [
        `${kept.length} of ${kept.length + refused} tests kept`,
        `coverage ${Math.round(coverage.before.percent)}% to ${Math.round(coverage.after.percent)}%`,
        `mutants killed ${place.killed} to ${killed} of ${total}`,
        await plainPytest(place),
      ].join("; ");
    },
  };
}

/** The search would expose these survivors itself, and leave the model nothing. */
async function withoutSearch({ root }) {
  appendFileSync(join(root, "pyproject.toml"), "\n[tool.mutsieve]\nwitness_search = false\n");
  await byCommand(root, ["run", PRICING]);
}

const CONCERN = "the price of express delivery";
const INITIALS =
  'def initials(name):\n    return "".join(word[0].upper() for word in name.split(" "))';

export const TASKS = {
  "function-leap": writeFunction(
    "Whether a year is a leap year in the Gregorian calendar.",
    [
      { inputs: { year: 2024 }, expected: true },
      { inputs: { year: 1900 }, expected: false },
    ],
    ["f(2000)", "not f(2023)", "not f(2100)", "f(1996)"],
  ),
  "function-median": writeFunction(
    "The median of a list of numbers. An empty list is a ValueError.",
    [
      { inputs: { numbers: [3, 1, 2] }, expected: 2 },
      { inputs: { numbers: [1, 2] }, expected: 1.5 },
      { inputs: { numbers: [] }, raises: "ValueError" },
    ],
    ["f([5]) == 5", "f([4, 1, 3, 2]) == 2.5", "f([-1, -3, -2]) == -2", "f([1, 1, 9]) == 1"],
  ),
  "function-runs": writeFunction(
    "Run-length encode a text: each run of one character becomes that character and its count.",
    [
      { inputs: { text: "aab" }, expected: "a2b1" },
      { inputs: { text: "" }, expected: "" },
    ],
    ["f('a') == 'a1'", "f('abba') == 'a1b2a1'", "f('x' * 12) == 'x12'", "f('  ') == ' 2'"],
  ),
  "unit-arithmetic": writeTests("unit-tests", "generate_unit_tests_tool", ARITHMETIC, ["clamp"]),
  "unit-validation": writeTests("unit-tests", "generate_unit_tests_tool", VALIDATION, [
    "parse_port",
  ]),
  coverage: writeTests("coverage-tests", "generate_coverage_tests_tool", ARITHMETIC, ["divide"]),
  kill: {
    prepare: withoutSearch,
    command: ["kill", "--limit", "2", "--model"],
    mcp: ["kill_survivors", { limit: 2 }],
    measure: async ({ killed, remaining }, place) =>
      `${killed.length} survivors killed, ${remaining.length} left; ${await plainPytest(place)}`,
  },
  review: {
    prepare: withoutSearch,
    command: ["review", PRICING, "--limit", "1", "--concern", CONCERN],
    mcp: ["mutation_testing_tool", { file_path: PRICING, limit: 1, concern: CONCERN }],
    measure({ analysis, bugs }) {
      const missed = bugs.judged.filter(({ status }) => status !== "killed").length;
      return `${analysis?.recommendations.length ?? 0} proven tests advised; ${bugs.judged.length} of ${bugs.judged.length + bugs.refused.length} bugs judged, ${missed} undetected`;
    },
  },
  fuzz: {
    command: ["fuzz", VALIDATION, "-f", "email_domain", "-n", "3", "--seed", "1"],
    mcp: [
      "fuzz_python_file",
      { file_path: VALIDATION, specific_function: "email_domain", num_tests: 3, seed: 1 },
    ],
    measure: ({ functions, crashes }) =>
      `${functions[0].modelInputs} of 3 inputs usable; ${crashes.filter((each) => each.likelyCause).length} of ${crashes.length} crashes explained`,
  },
  inputs: {
    command: ["inputs", VALIDATION, "-f", "initials", "-n", "3"],
    mcp: ["generate_test_inputs", { function_code: INITIALS, num_tests: 3 }],
    measure: ({ inputs }) =>
      `${inputs.filter(({ source }) => source !== "boundary").length} of 3 inputs usable`,
  },
};
