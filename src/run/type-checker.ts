// Runs `type_check_command`, and reads the JSON of mypy, pyright, pyrefly and ty.
import { existsSync } from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import type { Context } from "../model/context.js";
import type { Project } from "../project/project.js";
import { type Ending, runProcess } from "../system/process.js";

export interface TypeProblem {
  /** Relative to the project. */
  file: string;
  line: number;
  message: string;
}

const mypy = z.object({
  file: z.string(),
  line: z.number(),
  message: z.string(),
  severity: z.string(),
});
const pyright = z
  .object({
    file: z.string(),
    range: z.object({ start: z.object({ line: z.number() }) }).optional(),
    message: z.string(),
    severity: z.string(),
  })
  .transform(({ range, ...rest }) => ({ ...rest, line: (range?.start.line ?? 0) + 1 }));
const pyrefly = z
  .object({
    path: z.string(),
    line: z.number(),
    concise_description: z.string(),
    severity: z.string().default("error"),
  })
  .transform(({ path, concise_description, ...rest }) => ({
    ...rest,
    file: path,
    message: concise_description,
  }));
/** GitLab's code quality format. */
const ty = z
  .object({
    location: z.object({
      path: z.string(),
      positions: z.object({ begin: z.object({ line: z.number() }) }),
    }),
    description: z.string(),
    severity: z.string(),
  })
  .transform(({ location: { path, positions }, description, severity }) => ({
    ...{ file: path, line: positions.begin.line, message: description, severity },
  }));

const documentSchema = z.union([
  mypy.transform((one) => [one]),
  z.object({ generalDiagnostics: z.array(pyright) }).transform((all) => all.generalDiagnostics),
  z.object({ errors: z.array(pyrefly) }).transform((all) => all.errors),
  z.array(ty),
]);
const ERRORS = ["error", "major", "critical", "blocker"];
/** All four exit with 1 for errors in the code, and with more when they could not check it. */
const FOUND_ERRORS = 1;

/** The errors in a checker's output, without its warnings. Undefined if it did not do its check. */
export function readProblems(
  stdout: string,
  code: number,
  root: string,
): TypeProblem[] | undefined {
  // mypy writes a document on each line, and none if all is well.
  const documents = /^\{"file"/.test(stdout) || !stdout.trim() ? stdout.split("\n") : [stdout];
  try {
    const found = documents
      .filter((text) => text.trim())
      .flatMap((text) => documentSchema.parse(JSON.parse(text)));
    if (code > FOUND_ERRORS || (code === FOUND_ERRORS && found.length === 0)) return undefined;
    return found
      .filter(({ severity }) => ERRORS.includes(severity))
      .map(({ file, line, message }) => ({
        file: relative(root, resolve(root, file)),
        line,
        message,
      }));
  } catch {
    return undefined;
  }
}

/** Checks the copy at `cwd`. A checker reads the project's own environment, since it runs no code. */
export async function runTypeChecker(
  { root, interpreter, mutmutSettings }: Project,
  cwd: string,
  { signal }: Context,
): Promise<Ending & { problems: TypeProblem[] | undefined }> {
  const { executable, prefix } = interpreter;
  // The copy has no environments, so `.venv/bin/mypy` is the project's.
  const isLeftOut = (word: string) =>
    word.includes("/") && !existsSync(resolve(cwd, word)) && existsSync(resolve(root, word));
  const command = mutmutSettings.typeCheckCommand.map((word) =>
    isLeftOut(word) ? resolve(root, word) : word,
  );
  const env = {
    ...process.env,
    PATH: [dirname(executable), process.env.PATH].join(delimiter),
    PWD: cwd,
    VIRTUAL_ENV: existsSync(join(prefix, "pyvenv.cfg")) ? prefix : undefined,
    CONDA_PREFIX: existsSync(join(prefix, "conda-meta")) ? prefix : undefined,
    // `uv run mypy` must use that environment as it is, and not install the copy there.
    ...{ UV_PROJECT_ENVIRONMENT: prefix, UV_NO_SYNC: "1" },
    // ty would count its paths from the real project.
    CI_PROJECT_DIR: undefined,
  };
  let stdout = "";
  const onOutput = (text: string, stream: string) => {
    if (stream === "stdout") stdout += text;
  };
  const ending = await runProcess(command, { python: executable, cwd, env, signal, onOutput });
  return { ...ending, problems: readProblems(stdout, ending.code, cwd) };
}
