import { delimiter, dirname } from "node:path";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import type { Project } from "../project/project.js";
import { runProcess } from "../system/process.js";

/** Runs `reset_command`, in the project itself, where it finds such files as compose.yml. */
export async function resetServices(project: Project, { signal }: Context): Promise<void> {
  const { root, settings, interpreter } = project;
  const [program, ...rest] = settings.reset_command ?? [];
  if (program === undefined) return;
  const python = interpreter.executable;
  const PATH = [dirname(python), process.env.PATH].join(delimiter);
  const env = { ...process.env, ...settings.env, PATH };
  const command = [program === "python" ? python : program, ...rest];
  const { code, output } = await runProcess(command, { python, env, cwd: root, signal });
  if (code === 0) return;
  throw new MutsieveError(
    `reset_command ended with code ${code}:\n${quotedTail(output)}`,
    "Correct it under [tool.mutsieve]. It runs in the project's folder.",
  );
}
