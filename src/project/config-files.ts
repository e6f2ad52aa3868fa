import { join } from "node:path";
import { z } from "zod";
import { isFile, readText } from "../system/files.js";
import { parseIni } from "./ini.js";
import { parseToml } from "./toml.js";

const tableSchema = z.record(z.string(), z.unknown());
export type Table = z.infer<typeof tableSchema>;

/** pytest's settings files, in the order in which it looks for them. */
export const PYTEST_FILES = ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"];

/** The sections that decide what is mutated, which tests run, and what passes the gate. */
export const SETTINGS_SECTIONS = new Map([
  ["pyproject.toml", ["tool.mutsieve", "tool.mutmut", "tool.pytest", "tool.pytest.ini_options"]],
  ["setup.cfg", ["mutmut", "tool:pytest"]],
  ...["pytest.ini", ".pytest.ini", "tox.ini", "pytest.toml", ".pytest.toml"].map(
    (file): [string, string[]] => [file, ["pytest"]],
  ),
]);

export function isSettingsFile(path: string): boolean {
  return SETTINGS_SECTIONS.has(path);
}

export function readToml(root: string, name: string): Table | undefined {
  const text = readText(join(root, name));
  return text === undefined ? undefined : parseToml(text, name);
}

export function tableAt(table: Table | undefined, ...keys: string[]): Table | undefined {
  return keys.reduce((outer, key) => tableSchema.safeParse(outer?.[key]).data, table);
}

export function readIniSection(root: string, name: string, section: string): Table | undefined {
  return parseIni(readText(join(root, name)) ?? "").get(section);
}

function findPytestSettings(root: string): Table | undefined {
  // A file of pytest's own is its configuration even when it is empty.
  const own = PYTEST_FILES.find((name) => isFile(join(root, name)));
  if (own?.endsWith(".toml")) return tableAt(readToml(root, own), "pytest") ?? {};
  if (own) return readIniSection(root, own, "pytest") ?? {};
  const pyproject = tableAt(readToml(root, "pyproject.toml"), "tool", "pytest") ?? {};
  const { ini_options: _, ...native } = pyproject;
  return (
    (Object.keys(native).length > 0 ? native : tableAt(pyproject, "ini_options")) ??
    readIniSection(root, "tox.ini", "pytest") ??
    readIniSection(root, "setup.cfg", "tool:pytest")
  );
}

/** The project's pytest settings, from the first file that pytest would take them from. */
export const readPytestSettings = (root: string): Table => findPytestSettings(root) ?? {};

/** An empty file or section counts. */
export const hasPytestSettings = (root: string) => findPytestSettings(root) !== undefined;

/** A setting that is a list in TOML, and text with separators in INI. */
export function listSetting(value: unknown, separator: RegExp): string[] {
  const items = Array.isArray(value)
    ? value.map(String)
    : value === undefined
      ? []
      : String(value).split(separator);
  return items.map((item) => item.trim()).filter(Boolean);
}
