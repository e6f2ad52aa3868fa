import { join } from "node:path";
import { z } from "zod";
import { readText } from "../system/files.js";
import { parseIni } from "./ini.js";
import { parseToml } from "./toml.js";

const tableSchema = z.record(z.string(), z.unknown());
export type Table = z.infer<typeof tableSchema>;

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

/** The project's pytest settings, from the first file that pytest would take them from. */
export function readPytestSettings(root: string): Table {
  const pyproject = tableAt(readToml(root, "pyproject.toml"), "tool", "pytest");
  return (
    tableAt(readToml(root, "pytest.toml") ?? readToml(root, ".pytest.toml"), "pytest") ??
    readIniSection(root, "pytest.ini", "pytest") ??
    readIniSection(root, ".pytest.ini", "pytest") ??
    tableAt(pyproject, "ini_options") ??
    pyproject ??
    readIniSection(root, "tox.ini", "pytest") ??
    readIniSection(root, "setup.cfg", "tool:pytest") ??
    {}
  );
}

/** A setting that is a list in TOML, and text with separators in INI. */
export function listSetting(value: unknown, separator: RegExp): string[] {
  const items = Array.isArray(value)
    ? value.map(String)
    : value === undefined
      ? []
      : String(value).split(separator);
  return items.map((item) => item.trim()).filter(Boolean);
}
