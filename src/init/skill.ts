import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../model/clients.js";
import { unique } from "../model/collections.js";
import { shellLine } from "../model/shell.js";
import { packageFile } from "../system/package-files.js";
import { type Addition, wholeFile } from "./change.js";
import { clientsFolder } from "./clients.js";
import type { Launch } from "./installation.js";
import { yamlText } from "./merge.js";

// Not in skill.md, where the formatter would take it for text.
const FRONT_MATTER = {
  name: "mutsieve",
  description:
    "Finds what a Python project's tests miss, by mutation testing, and closes those gaps with tests that are shown to work. Use it after writing or changing Python code or tests, when asked to strengthen tests or kill surviving mutants, and when a mutsieve gate fails.",
};

/** Claude Code reads only its own folder, and the other agents share one. */
const folderOf = (client: Client) => (client.startsWith("claude") ? ".claude" : ".agents");

/** With no client named, the skill is written for all. */
export function skillAdditions(root: string, clients: Client[], launch: Launch): Addition[] {
  const template = readFileSync(packageFile("init/skill.md"), "utf8");
  const top = clientsFolder(root);
  const body = template.replaceAll("{{command}}", () => shellLine(launch));
  const skill = `---\n${yamlText(FRONT_MATTER)}---\n\n${body}`;
  const folders = clients.length > 0 ? unique(clients.map(folderOf)) : [".agents", ".claude"];
  return folders.map((folder) => wholeFile(join(top, folder, "skills/mutsieve/SKILL.md"), skill));
}
