// The installed wheel, on projects with other Pythons, pytests, environments and users.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeEnvironment, run, UV } from "../commands.mjs";
import {
  before,
  demo,
  doctorSays,
  expectKill,
  expectLoop,
  expectRun,
  fromCondaForge,
  fromPyPI,
  newFolder,
  once,
  wheel,
} from "./support.mjs";

const NOBODY = 65534;
const NEW_SYNTAX = {
  "3.10":
    "def kind(x):\n    match x:\n        case []:\n            return x\n        case _:\n            return None\n",
  3.11: "def first(x):\n    try:\n        x = x + x\n    except* TypeError:\n        pass\n    return x\n",
  3.12: "type Pair[T] = tuple[T, T]\n\n\ndef twice[T](x: T) -> T:\n    return x + x\n",
};

const pythonOf = async (version) => join(await fromCondaForge(`python=${version}`), "bin/python");

/** On a Python that every user can read, which one under root's home is not. */
const installed = once(async () => {
  const environment = newFolder();
  await makeEnvironment(environment, [await wheel()], await pythonOf("3.12"));
  return [join(environment, "bin/mutsieve")];
});

async function tryPython(version, pytest) {
  const cwd = demo();
  const python = await makeEnvironment(join(cwd, ".venv"), [pytest], await pythonOf(version));
  const { stdout } = await run([python, "--version"]);
  const minor = Number(stdout.split(".")[1]);
  const usable = Object.entries(NEW_SYNTAX).filter(([since]) => Number(since.slice(2)) <= minor);
  writeFileSync(join(cwd, "src/parcels/modern.py"), usable.map(([, code]) => code).join("\n\n"));
  const files = await expectLoop(await installed(), { cwd, env: { UV } });
  assert(files.some(({ file }) => file.endsWith("modern.py")));
  return stdout;
}

export const ENVIRONMENT_CASES = {
  "python-3.10": () => tryPython("3.10", "pytest==7.*"),
  "python-3.12": () => tryPython("3.12", "pytest==8.*"),
  "python-3.13": () => tryPython("3.13", "pytest==9.*"),
  // From 3.15 the working copy starts through its .start file alone.
  "python-newest": () => tryPython("3", "pytest"),
  async conda() {
    const options = { cwd: demo(), env: { UV, CONDA_PREFIX: await fromCondaForge("python=3.12") } };
    assert.match(await doctorSays(await installed(), "python", options), /conda environment/);
    await expectRun(await installed(), options);
  },
  async poetry() {
    const PATH = before(dirname(await fromPyPI("poetry")), process.env.PATH);
    const options = { cwd: demo(), env: { UV, PATH, POETRY_VIRTUALENVS_PATH: newFolder() } };
    writeFileSync(join(options.cwd, "README.md"), "");
    await run(["poetry", "install"], options);
    assert.match(await doctorSays(await installed(), "python", options), /Poetry's environment/);
    await expectRun(await installed(), options);
  },
  async "other-user"() {
    const [cwd, home] = [demo(), newFolder()];
    await run(["chown", "-R", `${NOBODY}`, cwd, home]);
    const env = { HOME: home, MUTSIEVE_CACHE_DIR: undefined, XDG_CACHE_HOME: undefined };
    const args = ["--python", await pythonOf("3.12")];
    const options = { cwd, uid: NOBODY, gid: NOBODY, env };
    await expectRun(await installed(), { args, ...options });
    await expectKill(await installed(), options);
  },
};
