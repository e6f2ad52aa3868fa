import { expect, test } from "vitest";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project } from "../../support/project.js";

const CODE = [
  "app/core.py",
  "app/db/env.py",
  "app/db/types.py",
  "app/db/versions/a.py",
  "app/more/b.py",
];
const USUAL = ["app/db/env.py", "app/db/versions/a.py"];

test.each([
  ["alembic.ini", "[alembic]\nscript_location = app/db", USUAL],
  ["app/alembic.ini", "[alembic]\nscript_location = %(here)s/db/", USUAL],
  ["development.ini", "[orders]\nscript_location = app:db", USUAL],
  ["pyproject.toml", '[tool.alembic]\nscript_location = "%(here)s/app/db"', USUAL],
  ["app/db/script.py.mako", "", USUAL],
  [
    "alembic.ini",
    "[alembic]\nscript_location = app/db\nversion_locations = x:%(here)s/app/more\nversion_path_separator = os  # usual",
    [...USUAL, "app/more/b.py"],
  ],
  [
    "pyproject.toml",
    '[tool.alembic]\nscript_location = "app/db"\nversion_locations = ["app/more"]',
    [...USUAL, "app/more/b.py"],
  ],
  ["alembic.ini", "[alembic]\nscript_location = .", []],
])("with %s holding %j, only Alembic's own files are no sources", (name, text, migrations) => {
  const { root } = new Project({
    ...Object.fromEntries(CODE.map((path) => [path, ""])),
    [name]: text,
  });
  const { sources } = readProjectFiles(root).layout;
  expect(CODE.filter((path) => !sources.includes(path))).toEqual(migrations);
});
