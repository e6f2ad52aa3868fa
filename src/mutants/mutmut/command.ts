import type { Context } from "../../model/context.js";
import type { Interpreter } from "../../project/interpreter.js";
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

/** Starts mutmut in a folder of ours, where none of the project's code runs. */
export function startMutmut(
  interpreter: Interpreter,
  mutmut: Tool,
  args: string[],
  options: Pick<ProcessOptions, "cwd" | "onOutput">,
  context: Context,
): Promise<Process> {
  const python = interpreter.executable;
  // Our own install is complete, so the environment's packages are kept out of its way.
  const launch = helperCommand(python, "mutmut_command", mutmut.folder ? ["-S"] : []);
  const env = { ...process.env, ...MUTMUT_VARIABLES };
  return startProcess([...launch, "parse", mutmut.folder ?? "", ...args], {
    ...options,
    python,
    env,
    signal: context.signal,
  });
}
