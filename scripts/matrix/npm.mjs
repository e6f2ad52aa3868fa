// The npm package, on a PATH with one Node, one npm and no compiler.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../commands.mjs";
import {
  demo,
  expectLoop,
  expectRun,
  fromCondaForge,
  GIT_URL,
  newFolder,
  once,
  pathWith,
  tarball,
} from "./support.mjs";

const NODES = [20, 22, 24];
const NPMS = [10, 11, 12];

/** Installs a package in a project of its own, and returns that project's folder. */
async function installed(wanted) {
  const cwd = newFolder();
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  await run(["npm", "install", "--no-audit", wanted], { cwd });
  return cwd;
}

const npmPrograms = once(async (major) =>
  join(await installed(`npm@${major}`), "node_modules/.bin"),
);

async function machineWith(node, npm) {
  const programs = await npmPrograms(npm);
  const PATH = await pathWith({
    node: join(await fromCondaForge(`nodejs=${node}`), "bin/node"),
    npm: join(programs, "npm"),
    npx: join(programs, "npx"),
  });
  return { PATH };
}

async function tryTarball(node, npm) {
  const [env, prefix] = [await machineWith(node, npm), newFolder()];
  const flags = ["--global", "--engine-strict", "--prefix", prefix];
  await run(["npm", "install", ...flags, await tarball()], { env });
  // What follows the main job depends on Node alone.
  await (npm === NPMS[0] ? expectLoop : expectRun)([join(prefix, "bin/mutsieve")], { env });
  const version = async (program) => (await run([program, "--version"], { env })).stdout;
  return `npm ${await version("npm")}, Node ${await version("node")}`;
}

async function tryGitUrl(node, npm, ...flags) {
  const command = ["npx", "--yes", "--cache", newFolder(), ...flags, GIT_URL];
  await expectRun(command, { env: await machineWith(node, npm) });
}

export const NPM_CASES = {
  ...Object.fromEntries(
    NPMS.flatMap((npm) =>
      NODES.map((node) => [`npm-${npm}-node-${node}`, () => tryTarball(node, npm)]),
    ),
  ),
  "npx-git-11": () => tryGitUrl(20, 11),
  "npx-git-12": () => tryGitUrl(24, 12, "--allow-git=root"),
  async "npm-global-git"() {
    const [env, prefix] = [await machineWith(22, 10), newFolder()];
    const flags = ["--global", "--install-links", "--prefix", prefix];
    await run(["npm", "install", ...flags, GIT_URL], { env });
    await expectRun([join(prefix, "bin/mutsieve")], { env });
  },
  async library() {
    const cwd = await installed(await tarball());
    const program = [
      'import { type RunResult, run } from "mutsieve";',
      'const result: RunResult = await run({ project: "demo" });',
      "const score: number | null = result.score;",
      "console.log(score);",
    ];
    writeFileSync(join(cwd, "use.ts"), program.join("\n"));
    cpSync(demo(), join(cwd, "demo"), { recursive: true });
    await run(["npm", "install", "typescript@6", "@types/node@20"], { cwd });
    await run(["npx", "tsc", "--strict", "--module", "nodenext", "--types", "node", "use.ts"], {
      cwd,
    });
    assert.match((await run([process.execPath, "use.js"], { cwd })).stdout, /^36\.3/);
  },
};
