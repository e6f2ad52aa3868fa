// An error's fix is worded for the command line, which an agent may not have.

const TOOL_OF_COMMAND: Record<string, string> = {
  run: "run_mutmut",
  "run --since": "run_mutmut with --since",
  survivors: "prioritize_survivors",
  "survivors --all": "show_survivors",
  test: "run_tests",
  doctor: "check_setup",
  clean: "clean_mutmut_cache",
};

/** Names the tool in place of a command, and one of `parameters` in place of its flag. */
export function inToolTerms(fix: string, parameters: string[]): string {
  const parameterOf = (flag: string) => {
    const name = flag.replaceAll("-", "_");
    return parameters.find((each) => each === name || each === `${name}_path`);
  };
  return fix.replace(/`(?:mutsieve ([^`]*)|[^`]*)`|--([a-z-]+)/g, (words, command, flag) => {
    const term = flag ? parameterOf(flag) : TOOL_OF_COMMAND[command];
    return term && !fix.includes(` ${term}`) ? term : words;
  });
}
