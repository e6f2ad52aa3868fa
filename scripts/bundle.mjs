// Bundles the command with the packages that every call loads. Node takes longer to find and link
// their several hundred modules than most answers take.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const BUNDLED = [
  "@exodus/bytes",
  "@modelcontextprotocol/server",
  "which",
  "commander",
  "diff",
  "env-paths",
  "execa",
  "fastest-levenshtein",
  "smol-toml",
  "zod",
];
const FOLDER = "dist/bin";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));

function licence(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version}\n\n${readFileSync(join(folder, file), "utf8")}`;
}

export async function bundle() {
  const { output } = await build({
    input: { mutsieve: "dist/cli/main.js" },
    platform: "node",
    external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
    output: { dir: FOLDER },
  });
  const packages = output
    .flatMap((chunk) => chunk.moduleIds)
    .flatMap((id) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);
  const notices = [...new Set(packages)].sort().map(licence);
  writeFileSync(join(FOLDER, "LICENSES.txt"), notices.join("\n\n"));
  chmodSync(join(FOLDER, "mutsieve.js"), 0o755);
}
