import { listSetting, readIniSection, readToml, type Table, tableAt } from "./config-files.js";

/** mutmut's own settings, under their old or new names. */
export interface MutmutSettings {
  sourcePaths: string[];
  onlyMutate: string[];
  doNotMutate: string[];
  /** mutmut 2 matches these against each folder's and file's own name. */
  excludedNames: string[];
  pytestArguments: string[];
  testPaths: string[];
  onlyCoveredLines: boolean;
  timeoutMultiplier?: number;
  timeoutConstant?: number;
  mutantsFolder: string;
  /** The settings that decide which mutants a function has. */
  generation: { do_not_mutate_patterns: string[]; disable_mutation_types: string[] };
  /** Settings that only `--runner mutmut` applies. */
  unapplied: string[];
  raw: Table;
}

const LINES = /\n/;
const PATHS = /[\n,:]/;
const ONLY_FOR_MUTMUT = ["type_check_command", "max_stack_depth"];

function numberSetting(value: unknown): number | undefined {
  return Number.isFinite(Number(value)) ? Number(value) : undefined;
}

export function readMutmutSettings(root: string): MutmutSettings {
  const raw =
    tableAt(readToml(root, "pyproject.toml"), "tool", "mutmut") ??
    readIniSection(root, "setup.cfg", "mutmut") ??
    {};
  const lines = (key: string) => listSetting(raw[key], LINES);
  return {
    sourcePaths: listSetting(raw.source_paths ?? raw.paths_to_mutate, PATHS),
    onlyMutate: lines("only_mutate"),
    doNotMutate: lines("do_not_mutate"),
    excludedNames: listSetting(raw.paths_to_exclude, /[\n,]/),
    pytestArguments: [
      ...lines("pytest_add_cli_args"),
      ...lines("pytest_add_cli_args_test_selection"),
    ],
    testPaths: listSetting(raw.tests_dir, PATHS),
    onlyCoveredLines: /^(1|t|true)$/i.test(String(raw.mutate_only_covered_lines)),
    timeoutMultiplier: numberSetting(raw.timeout_multiplier),
    timeoutConstant: numberSetting(raw.timeout_constant),
    mutantsFolder: lines("mutants_dir")[0] ?? "mutants",
    generation: {
      do_not_mutate_patterns: lines("do_not_mutate_patterns"),
      disable_mutation_types: listSetting(raw.disable_mutation_types, /[\n,]/),
    },
    unapplied: ONLY_FOR_MUTMUT.filter((key) => key in raw),
    raw,
  };
}
