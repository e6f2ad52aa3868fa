import type { Context } from "../../model/context.js";
import type { Interpreter } from "../../project/interpreter.js";
import { Helper } from "../../system/helper.js";
import {
  helperCommand,
  type Process,
  type ProcessOptions,
  startProcess,
} from "../../system/process.js";
import type { Tool } from "../../workspace/tools.js";

/** The last release of mutmut 2, for reading its results where the environment has no 2.x. */
export const MUTMUT_2 = "2.5.1";

export function isMutmut2(version: string | undefined): boolean {
  return version !== undefined && Number.parseInt(version, 10) < 3;
}

/** mutmut reads and writes in the locale's encoding, and buffers what we wait for. */
export const MUTMUT_VARIABLES = { PYTHONUTF8: "1", PYTHONUNBUFFERED: "1" };

function launch(interpreter: Interpreter, mutmut: Tool, helper: string, { signal }: Context) {
  const python = interpreter.executable;
  return {
    // Our own install is complete, so the environment's packages are kept out of its way.
    command: helperCommand(python, helper, mutmut.folder ? ["-S"] : []),
    settings: { python, env: { ...process.env, ...MUTMUT_VARIABLES }, signal },
  };
}

/** Starts mutmut in a folder of ours, where none of the project's code runs. */
export function startMutmut(
  interpreter: Interpreter,
  mutmut: Tool,
  args: string[],
  options: Pick<ProcessOptions, "cwd" | "onOutput">,
  context: Context,
): Promise<Process> {
  const { command, settings } = launch(interpreter, mutmut, "mutmut_command", context);
  return startProcess([...command, "parse", mutmut.folder ?? "", ...args], {
    ...options,
    ...settings,
  });
}

/** Starts a helper that calls mutmut's generator, with the settings in the folder `cwd`. */
export function startGenerator(
  interpreter: Interpreter,
  mutmut: Tool,
  cwd: string,
  context: Context,
  helper = "mutate",
): Promise<Helper> {
  const { command, settings } = launch(interpreter, mutmut, helper, context);
  return Helper.ofCommand(helper, [...command, mutmut.folder ?? ""], { cwd, ...settings });
}
