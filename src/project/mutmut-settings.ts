import { join } from "node:path";
import { MutsieveError } from "../model/errors.js";
import type { Runner } from "../model/mutant.js";
import { isFile } from "../system/files.js";
import { listSetting, readIniSection, readToml, type Table, tableAt } from "./config-files.js";
import { disabledTypes } from "./mutation-types.js";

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
  typeCheckCommand: string[];
  /** `process_isolation` says that a process in which tests have run must not be forked. */
  needsNewProcesses: boolean;
  timeoutMultiplier?: number;
  timeoutConstant?: number;
  mutantsFolder: string;
  /** The settings that decide which mutants a function has. */
  generation: { do_not_mutate_patterns: string[]; disable_mutation_types: string[] };
  /** Settings that only `--runner mutmut` applies. */
  unapplied: string[];
  /** Settings and types of mutation that mutmut 3 does not have. Most are mutmut 2's. */
  ignored: string[];
  /** Settings in setup.cfg with a comment or quotes, which INI takes for part of the value. */
  misread: string[];
  raw: Table;
}

const LINES = /\n/;
const PATHS = /[\n,:]/;
const NAMES = /[\n,]/;
/** The settings that mutsieve applies. `also_copy` counts, as the whole project is copied. */
const FOLLOWED = [
  ...["source_paths", "paths_to_mutate", "only_mutate", "do_not_mutate", "paths_to_exclude"],
  ...["do_not_mutate_patterns", "disable_mutation_types", "enable_mutation_types", "also_copy"],
  ...["pytest_add_cli_args", "pytest_add_cli_args_test_selection", "tests_dir", "mutants_dir"],
  ...["mutate_only_covered_lines", "timeout_multiplier", "timeout_constant"],
  ...["type_check_command", "process_isolation"],
];
/** Settings that steer only mutmut's own runs, cache and logs. */
const ONLY_FOR_MUTMUT = [
  ...["max_stack_depth", "pytest_add_cli_args_clean_run", "pytest_add_cli_args_stats_run"],
  ...["forkserver_warmup", "max_forkserver_restarts", "preload_modules", "preload_modules_file"],
  ...["track_dependencies", "dependency_tracking_depth", "on_dependency_change"],
  ...["cache_invalidation_files", "cache_invalidation_exclude", "use_git_change_detection"],
  ...["debug", "log_to_file", "log_file_path", "use_setproctitle"],
];
/** Settings that only shape mutmut 2's output. */
const OUTPUT_OF_MUTMUT_2 = [
  "backup",
  "swallow_output",
  "simple_output",
  "no_progress",
  "ci",
  "total",
];
const KNOWN = new Set([...FOLLOWED, ...ONLY_FOR_MUTMUT, ...OUTPUT_OF_MUTMUT_2]);
const ISOLATIONS = ["fork", "forkserver", "spawn"];
const HOOKS_OF_MUTMUT_2 = "mutmut_config.py";
/** Settings in which a `#` or a quote is a mistake. In a command or a pattern it can be meant. */
const PLAIN_VALUES = [
  ...["source_paths", "paths_to_mutate", "only_mutate", "do_not_mutate", "paths_to_exclude"],
  ...["tests_dir", "mutants_dir", "mutate_only_covered_lines"],
  ...["timeout_multiplier", "timeout_constant"],
];
const COMMENT_OR_QUOTE = /[ \t][#;]|^\[?["']/m;

function numberSetting(value: unknown): number | undefined {
  return value !== "" && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

function isolationOf({ process_isolation = "fork" }: Table): string {
  const isolation = String(process_isolation);
  if (ISOLATIONS.includes(isolation)) return isolation;
  throw new MutsieveError(
    `mutmut's process_isolation cannot be ${JSON.stringify(isolation)}.`,
    `Set it to one of ${ISOLATIONS.join(", ")}, in pyproject.toml or setup.cfg.`,
  );
}

export function readMutmutSettings(root: string): MutmutSettings {
  const toml = tableAt(readToml(root, "pyproject.toml"), "tool", "mutmut");
  const raw = toml ?? readIniSection(root, "setup.cfg", "mutmut") ?? {};
  const lines = (key: string) => listSetting(raw[key], LINES);
  const names = (key: string) => listSetting(raw[key], NAMES);
  const disabled = disabledTypes(names("disable_mutation_types"), names("enable_mutation_types"));
  return {
    sourcePaths: listSetting(raw.source_paths ?? raw.paths_to_mutate, PATHS),
    onlyMutate: lines("only_mutate"),
    doNotMutate: lines("do_not_mutate"),
    excludedNames: names("paths_to_exclude"),
    pytestArguments: [
      ...lines("pytest_add_cli_args"),
      ...lines("pytest_add_cli_args_test_selection"),
    ],
    testPaths: listSetting(raw.tests_dir, PATHS),
    onlyCoveredLines: /^(1|t|true)$/i.test(String(raw.mutate_only_covered_lines)),
    typeCheckCommand: lines("type_check_command"),
    needsNewProcesses: isolationOf(raw) !== "fork",
    timeoutMultiplier: numberSetting(raw.timeout_multiplier),
    timeoutConstant: numberSetting(raw.timeout_constant),
    mutantsFolder: lines("mutants_dir")[0] ?? "mutants",
    generation: {
      do_not_mutate_patterns: lines("do_not_mutate_patterns"),
      disable_mutation_types: disabled.types,
    },
    unapplied: ONLY_FOR_MUTMUT.filter((key) => key in raw),
    ignored: [
      ...Object.keys(raw).filter((key) => !KNOWN.has(key)),
      ...(isFile(join(root, HOOKS_OF_MUTMUT_2)) ? [HOOKS_OF_MUTMUT_2] : []),
      ...disabled.ignored,
    ],
    misread: toml ? [] : PLAIN_VALUES.filter((key) => COMMENT_OR_QUOTE.test(String(raw[key]))),
    raw,
  };
}

/** Names the settings that a run cannot follow. `hasMutmut2` is about the project's environment. */
export function settingsNotices(
  { unapplied, ignored, misread, needsNewProcesses }: MutmutSettings,
  runner: Runner,
  hasMutmut2: boolean,
): string[] {
  const isMutmut = runner === "mutmut";
  return [
    !isMutmut &&
      unapplied.length > 0 &&
      `Only \`--runner mutmut\` applies mutmut's ${unapplied.join(", ")}.`,
    !isMutmut &&
      needsNewProcesses &&
      (runner === "fresh"
        ? "Each mutant gets a new process, as mutmut's process_isolation asks. `--runner fast` forks, and is much quicker."
        : "The fast runner forks, whatever mutmut's process_isolation says."),
    !(isMutmut && hasMutmut2) &&
      ignored.length > 0 &&
      `Ignored, as mutmut 3 has no such setting: ${ignored.join(", ")}. mutmut 2's settings apply with mutmut 2 installed and \`--runner mutmut\`.`,
    misread.length > 0 &&
      `In setup.cfg, quotes and a comment after a value are part of the value. Remove them from ${misread.join(", ")}.`,
  ].filter((notice) => notice !== false);
}
