import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import type { Editor } from "../model/clients.js";
import { tableAt } from "../project/config-files.js";
import { type Addition, Obstacle } from "./change.js";
import type { Launch } from "./installation.js";
import { addToJson, addToToml, tomlData } from "./merge.js";

const NAME = "mutsieve";
/** Zed starts only servers that it knows by name, so mutsieve takes the place of one that is off. */
const ZED_NAME = "pylsp";

/** A list of servers replaces the editor's own, so these repeat its defaults for Python. */
const HELIX_PYTHON = `[[language]]
name = "python"
language-servers = ["ty", "ruff", "jedi", "pylsp", "${NAME}"]
`;
const ZED_PYTHON = { language_servers: ["basedpyright", "ruff", ZED_NAME] };

const luaString = (text: string) =>
  `"${text.replace(/["\\\p{Cc}]/gu, (each) => `\\u{${each.charCodeAt(0).toString(16)}}`)}"`;

function neovim(text: string, server: Launch): string {
  if (text.includes(NAME)) return text;
  if (text.trim() !== "") throw new Obstacle("it is a program of yours");
  return `vim.lsp.config("${NAME}", {
  cmd = { ${server.map(luaString).join(", ")} },
  filetypes = { "python" },
  on_attach = function(_, bufnr)
    if vim.fn.has("nvim-0.12") == 1 then
      vim.lsp.codelens.enable(true, { bufnr = bufnr })
    end
  end,
  commands = {
    -- The protocol has no way to ask for text.
    ["${NAME}.accept"] = function(command, context)
      vim.ui.input({ prompt = "Why is no test worth writing? " }, function(reason)
        if reason then
          command.arguments[1].reason = reason
          vim.lsp.get_client_by_id(context.client_id):request("workspace/executeCommand", command)
        end
      end)
    end,
  },
})
vim.lsp.enable("${NAME}")
`;
}

function helix(text: string, [command, ...args]: Launch): string {
  const table = ["language-server", NAME];
  const data = tomlData(text);
  if (tableAt(data, ...table)) return text;
  const { language } = data;
  if (language !== undefined && !/^\s*\[\[\s*language\s*\]\]/m.test(text))
    throw new Obstacle("its languages are not [[language]] tables");
  if ([language].flat().some((each) => Object(each).name === "python"))
    throw new Obstacle("it has its own entry for Python");
  const added = addToToml(text, table, { command, args });
  return added + `\n${HELIX_PYTHON}`.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
}

function zed(text: string, [path, ...args]: Launch): string {
  const withServer = addToJson(text, "lsp", ZED_NAME, { binary: { path, arguments: args } });
  const data = parseJsonc(text);
  if (withServer === text) {
    if (JSON.stringify(tableAt(data, "lsp", ZED_NAME) ?? "").includes(NAME)) return text;
    throw new Obstacle(`it has its own settings for ${ZED_NAME}`);
  }
  if (tableAt(data, "languages", "Python")) throw new Obstacle("it has its own entry for Python");
  return addToJson(withServer, "languages", "Python", ZED_PYTHON);
}

const SET_UPS: Record<Editor, [path: string, add: (text: string, server: Launch) => string]> = {
  neovim: [".nvim.lua", neovim],
  helix: [".helix/languages.toml", helix],
  zed: [".zed/settings.json", zed],
};

export const EDITOR_NOTES: Partial<Record<Editor, string>> = {
  neovim: "Neovim 0.11 or later reads .nvim.lua if you `set exrc`, once you trust the file.",
  zed: `Zed starts only servers that it knows, so mutsieve runs under the name ${ZED_NAME}.`,
};

/** `server` is the whole command that serves the editor in the project's folder. */
export function editorAddition(editor: Editor, root: string, server: Launch): Addition {
  const [path, add] = SET_UPS[editor];
  return { path: join(root, path), addTo: (text) => add(text, server) };
}
