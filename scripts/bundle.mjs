// Bundles the command. Node takes longer to find and link several hundred modules than most
// answers take.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

/** Each is one file with all that it imports. The commonest call would otherwise load 70. */
const CHUNKS = [
  { name: "program", test: /cli[/]program[.]/, priority: 2 },
  { name: "run", test: /operations[/]run[.]/, priority: 1 },
];

function licence(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`;
}

/** Writes `mutsieve.js` in `folder`, and returns the names of the packages that are now in it. */
export async function bundle(entry, folder, external = []) {
  const { output } = await build({
    input: { mutsieve: entry },
    platform: "node",
    // Its main file is UMD, whose calls of `require` no bundler can follow.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
    output: { dir: folder, codeSplitting: { groups: CHUNKS } },
  });
  const packages = output
    .flatMap((chunk) => chunk.moduleIds)
    .flatMap((id) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);
  const folders = [...new Set(packages)].sort();
  writeFileSync(join(folder, "LICENSES.txt"), folders.map(licence).join("\n\n"));
  chmodSync(join(folder, "mutsieve.js"), 0o755);
  return folders.map((path) => path.split("node_modules/").at(-1));
}
