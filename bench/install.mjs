import { cpSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, run, UV } from "../scripts/commands.mjs";
import { inSeconds, printTable, timed } from "./measure.mjs";

/** Each way gives the command that leaves `bin/mutsieve` in the new folder `home`. */
function waysToInstall(packages) {
  const file = (ending) =>
    join(
      packages,
      readdirSync(packages).find((name) => name.endsWith(ending)),
    );
  const uvTool = (home, what) => ({
    command: [UV, "tool", "install", what],
    env: { UV, UV_TOOL_DIR: join(home, "tools"), UV_TOOL_BIN_DIR: join(home, "bin") },
  });
  return {
    "`uv tool install WHEEL`": (home) => uvTool(home, file(".whl")),
    async "`uv tool install .` in a clone"(home) {
      await run(["git", "clone", "--quiet", REPOSITORY, join(home, "clone")]);
      return uvTool(home, join(home, "clone"));
    },
    async "`pip install WHEEL`"(home) {
      await run(["python3", "-m", "venv", home]);
      return { command: [join(home, "bin/pip"), "install", file(".whl")] };
    },
    "`npm install --global TARBALL`": (home) => ({
      command: ["npm", "install", "--global", "--prefer-offline", "--prefix", home, file(".tgz")],
    }),
  };
}

async function firstScore(way, home) {
  const { command, env } = await way(home);
  const demo = join(home, "demo");
  const filter = (path) => !path.endsWith(".mutsieve");
  cpSync(join(REPOSITORY, "fixtures/demo"), demo, { recursive: true, filter });
  // With no packages, so that mutsieve must install both mutmut and pytest.
  await run(["python3", "-m", "venv", join(demo, ".venv")]);
  const options = { cwd: demo, env: { ...env, MUTSIEVE_CACHE_DIR: join(home, "cache") } };
  const installing = await timed(command, options);
  const running = await timed([join(home, "bin/mutsieve"), "run"], options);
  return [installing.seconds, running.seconds, installing.seconds + running.seconds];
}

/** From the install command to the demo's first score. An untimed round downloads the packages. */
export async function install(folder) {
  mkdirSync(folder);
  await run([UV, "build", "--wheel", "--out-dir", folder], { cwd: REPOSITORY });
  await run(["npm", "pack", "--pack-destination", folder], { cwd: REPOSITORY });
  const rows = [];
  for (const [name, way] of Object.entries(waysToInstall(folder))) {
    const round = () => firstScore(way, mkdtempSync(join(folder, "home-")));
    await round();
    rows.push([name, ...(await round()).map(inSeconds)]);
  }
  printTable(["Install command", "Install", "First run", "In all"], rows);
}
