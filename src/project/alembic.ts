// Finds Alembic's migrations, whose folders can have any name.
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin, readText } from "../system/files.js";
import { listSetting, readToml, type Table, tableAt } from "./config-files.js";
import { parseIni } from "./ini.js";
import type { Tree } from "./tree.js";

/** Alembic puts it beside `env.py`. It shows the folder where the settings are made in code. */
const TEMPLATE = "script.py.mako";
const SEPARATORS: Record<string, RegExp> = { os: /:/, ":": /:/, ";": /;/, newline: /\n/ };
const OLDEST_SEPARATOR = /[\s,]+/;

interface Places {
  /** The folders that hold `env.py`. */
  scripts: string[];
  versions: string[];
  isRecursive: boolean;
}

function settingsIn(root: string, path: string): Table[] {
  if (path === "pyproject.toml") return [tableAt(readToml(root, path), "tool", "alembic") ?? {}];
  if (!/(^|\/)[^/]*alembic[^/]*\.ini$|^[^/]+\.(ini|cfg)$/.test(path)) return [];
  // A project with several databases has a section for each.
  const sections = parseIni(readText(join(root, path)) ?? "");
  return [...sections.values()].map((section) => ({ ...sections.get("DEFAULT"), ...section }));
}

function placesOf(root: string, file: string, settings: Table): Places {
  const here = join(root, dirname(file));
  // A path counts from where Alembic is run. `shop:migrations` is a folder of a package.
  const meanings = (given: string) => {
    const path = given.replaceAll("%(here)s", () => here);
    const inPackage = path.replace(/^([\w.]+):/, (_, name) => `${name.replaceAll(".", "/")}/`);
    const bases = inPackage === path ? [here, root] : [here, root, join(root, "src")];
    return bases.map((base) => relative(root, resolve(base, inPackage)) || ".");
  };
  const separator = String(settings.path_separator ?? settings.version_path_separator).split(
    /\s/,
  )[0];
  const scripts = listSetting(settings.script_location, /\n/).flatMap(meanings);
  const named = listSetting(
    settings.version_locations,
    SEPARATORS[separator ?? ""] ?? OLDEST_SEPARATOR,
  );
  return {
    scripts,
    versions: [...named.flatMap(meanings), ...scripts.map((each) => join(each, "versions"))],
    isRecursive: String(settings.recursive_version_locations) === "true",
  };
}

/** Tells Alembic's `env.py` and revisions from other code, which may lie beside them. */
export function alembicMatcher(root: string, tree: Tree): (path: string) => boolean {
  const places = [...tree.entries.keys()].flatMap((file) => {
    const all =
      basename(file) === TEMPLATE ? [{ script_location: "%(here)s" }] : settingsIn(root, file);
    return all
      .filter((each) => "script_location" in each)
      .map((each) => placesOf(root, file, each));
  });
  return (path) =>
    places.some(
      ({ scripts, versions, isRecursive }) =>
        (basename(path) === "env.py" && scripts.includes(dirname(path))) ||
        versions.some((folder) =>
          isRecursive ? isWithin(path, folder) : dirname(path) === folder,
        ),
    );
}
