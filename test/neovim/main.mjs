// The editor loop on the demo, in real Neovim with the set-up that `init` writes.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, REPOSITORY, run, scratchFolder } from "../../scripts/commands.mjs";

const scratch = scratchFolder("neovim-");
const root = join(scratch, "demo");
cpSync(join(REPOSITORY, "fixtures/demo"), root, {
  recursive: true,
  filter: (path) => !path.endsWith(".mutsieve"),
});

const env = { MUTSIEVE_CACHE_DIR: join(scratch, "cache") };
for (const kind of ["CONFIG", "DATA", "STATE"]) env[`XDG_${kind}_HOME`] = join(scratch, kind);
const python = join(REPOSITORY, ".tools/mutmut-newest/bin/python");
const options = { cwd: root, env, stdout: "inherit", stderr: "inherit" };
await run(
  [process.execPath, COMMAND, "init", "--editor", "neovim", "--python", python, "--yes"],
  options,
);

const script = join(REPOSITORY, "test/neovim/loop.lua");
await run(
  [join(REPOSITORY, ".tools/bin/neovim"), "--headless", "-u", "NORC", "-l", script],
  options,
);

await run([python, "-m", "pytest", "-q", "tests/test_pricing_mutants.py"], options);
assert.match(readFileSync(join(root, "mutsieve-accepted.toml"), "utf8"), /Only a log message/);
