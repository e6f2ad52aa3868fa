// The lint rule that keeps imports pointing down. docs/architecture.md says what each folder does.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";

/** A folder may import those after it. */
const LAYERS = [
  ...["index.ts", "cli", "mcp", "lsp", "text", "operations", "init", "audit", "run", "gate"],
  ...["report", "author", "search", "new-tests", "results", "rank", "judge", "mutants"],
  ...["provider", "workspace", "databases", "project", "store", "system", "model"],
];

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

/** What is wrong with the imports of one file, given by its path under src/. */
export function layerProblems(path, text) {
  if (layerOf(path) < 0)
    return [`src/${path} is in no layer. Add its folder to scripts/layers.mjs.`];
  return [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
    .map(([, specifier]) => join(dirname(path), specifier))
    .filter((target) => layerOf(target) < layerOf(path))
    .map((target) => `src/${path} imports src/${target}, which is in a higher layer.`);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const problems = readdirSync("src", { recursive: true, withFileTypes: true })
    .filter(({ name }) => name.endsWith(".ts"))
    .map(({ parentPath, name }) => join(parentPath, name))
    .flatMap((file) => layerProblems(relative("src", file), readFileSync(file, "utf8")));
  for (const problem of problems) console.error(problem);
  process.exitCode = problems.length > 0 ? 1 : 0;
}
