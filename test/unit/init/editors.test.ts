import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { editorAddition } from "../../../src/init/editors.js";
import { EDITORS } from "../../../src/model/clients.js";

const PATH = '/a "b"\\/mutsieve';
const add = (editor, text) => editorAddition(editor, "/project", [PATH, "lsp"]).addTo(text);

test.each(EDITORS)("a second set-up of %s changes nothing", (editor) => {
  const once = add(editor, "");
  expect(add(editor, once)).toBe(once);
});

test("a path stays one string in Lua", () => {
  expect(add("neovim", "")).toContain('cmd = { "/a \\u{22}b\\u{22}\\u{5c}/mutsieve", "lsp" }');
});

test("Helix keeps its other languages", () => {
  const merged = add("helix", '# Ours\n[[language]]\nname = "rust"\n');
  expect(merged).toMatch(/^# Ours\n/);
  expect(parseToml(merged)).toMatchObject({
    "language-server": { mutsieve: { command: PATH, args: ["lsp"] } },
    language: [{ name: "rust" }, { "language-servers": expect.arrayContaining(["mutsieve"]) }],
  });
});

test("Zed keeps its other servers", () => {
  expect(parseJsonc(add("zed", '{ "lsp": { "ruff": {} } } // Ours'))).toMatchObject({
    lsp: { ruff: {}, pylsp: { binary: { path: PATH, arguments: ["lsp"] } } },
    languages: { Python: { language_servers: expect.arrayContaining(["pylsp"]) } },
  });
});

test.each([
  ["neovim", "return {}\n", "a program of yours"],
  ["helix", '[[language]]\nname = "python"\n', "its own entry for Python"],
  ["helix", "language = []\n", "not [[language]] tables"],
  ["helix", "[[", "not valid TOML"],
  ["zed", '{ "lsp": { "pylsp": {} } }', "its own settings for pylsp"],
  ["zed", '{ "languages": { "Python": {} } }', "its own entry for Python"],
])("%s leaves %j to its owner", (editor, text, reason) =>
  expect(() => add(editor, text)).toThrow(reason),
);
