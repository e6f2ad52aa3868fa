// `node scripts/standalone.mjs FOLDER` builds a command that needs nothing but Node, as
// FOLDER/dist/bin/mutsieve.js. The wheel and the Action use it. It checks no types, installs only
// what bundling needs, and changes nothing in the checkout.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));
const SQLITE = "@photostructure/sqlite";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    // The command will run on a Node that has SQLite.
    "node-sqlite": { type: "boolean" },
    // The path of npm's script, where there is no `npm` on the PATH.
    npm: { type: "string" },
  },
});
const target = resolve(positionals[0]);
const staging = realpathSync(mkdtempSync(join(tmpdir(), "mutsieve-build-")));
process.on("exit", () => rmSync(staging, { recursive: true, force: true }));

function npm(...args) {
  const [program, ...script] = flags.npm ? [process.execPath, flags.npm] : ["npm"];
  const stdio = ["ignore", "pipe", "inherit"];
  return execFileSync(program, [...script, ...args], { cwd: staging, stdio, encoding: "utf8" });
}

function copy(path, to, isWanted = () => true) {
  cpSync(join(REPOSITORY, path), to, { recursive: true, filter: isWanted });
}

const manifest = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
const { name, version, type, dependencies, devDependencies } = manifest;
if (flags["node-sqlite"]) delete dependencies[SQLITE];

// npm keeps the locked versions of the packages that remain.
const needed = { ...dependencies, rolldown: devDependencies.rolldown };
writeFileSync(join(staging, "package.json"), JSON.stringify({ name, type, dependencies: needed }));
for (const path of ["package-lock.json", "tsconfig.json", "src", "scripts/bundle.mjs"])
  copy(path, join(staging, path));
npm("install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");

const { bundle } = await import(pathToFileURL(join(staging, "scripts/bundle.mjs")));
const bundled = await bundle(join(staging, "src/cli/main.ts"), join(target, "dist/bin"));

// The bundler does not see what is loaded through `createRequire`, so that is copied as it is.
const selectors = Object.keys(dependencies)
  .filter((each) => !bundled.includes(each))
  .flatMap((each) => [`:root > [name="${each}"]`, `:root > [name="${each}"] *`]);
for (const { path } of JSON.parse(npm("query", selectors.join(", ")))) {
  cpSync(path, join(target, relative(staging, path)), {
    recursive: true,
    filter: (file) => !/\.(map|d\.[cm]?ts)$/.test(file),
  });
}

copy("src", join(target, "dist"), (path) => !path.endsWith(".ts"));
for (const path of ["python/launch.py", "python/mutsieve"])
  copy(path, join(target, path), (each) => basename(each) !== "__pycache__");
writeFileSync(join(target, "package.json"), JSON.stringify({ name, version, type }));
