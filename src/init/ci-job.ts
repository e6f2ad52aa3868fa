// What the jobs for GitHub and GitLab have in common.
import { resolve } from "node:path";
import { MutsieveError } from "../model/errors.js";
import { shellLine } from "../model/shell.js";
import { folderInRepository } from "../project/git.js";
import type { Project } from "../project/project.js";
import type { Addition } from "./change.js";
import { installationOf } from "./dependencies.js";
import { hasGateRule } from "./settings.js";

/** A guess at a name in a package index could install a stranger's package, so the user must say. */
export const SOURCE_VARIABLE = "MUTSIEVE_FROM";
const FROM_VARIABLE = `"\${${SOURCE_VARIABLE}:?set this CI variable to what pip should install}"`;

/** What both systems need to know to gate the lines that a request changes. */
export interface Job {
  name: string;
  repository: string;
  /** The project's folder in the repository, or "" at its top. */
  folder: string;
  python: string;
  /** Where the job installs mutsieve from. If absent, the job reads that from a CI variable. */
  requirement?: string;
  /** The lines that install the project. */
  install: string[];
  installWithMutsieve: string[];
  /** The gate needs a rule. Where the settings have none, no material survivor is allowed. */
  hasRule: boolean;
  /** A weakened test fails the gate, unless the settings decide that themselves. */
  refusesLostKills: boolean;
}

/** A job, and what the user should know about it. */
export interface CiAddition {
  addition: Addition;
  notes: string[];
  hasServices: boolean;
}

export function jobFor({ root, settings, interpreter }: Project, requirement?: string): Job {
  const folder = folderInRepository(root);
  if (folder.includes("$") || requirement?.includes("${{")) {
    throw new MutsieveError(
      `A CI system would expand the $ in ${folder.includes("$") ? folder : requirement}.`,
      "Use a name without it, or write the workflow yourself from the examples in the manual.",
    );
  }
  const repository = folder ? resolve(root, folder.replace(/[^/]+/g, "..")) : root;
  const { program, commands } = installationOf(root, repository);
  const pip = `pip install ${program}`;
  const lines = commands.map(shellLine);
  const mutsieve = requirement === undefined ? FROM_VARIABLE : shellLine([requirement]);
  return {
    name: folder ? `mutsieve-${folder.replace(/[^\w-]+/g, "-")}` : "mutsieve",
    repository,
    folder,
    python: interpreter.version.split(".").slice(0, 2).join("."),
    requirement,
    install: [pip, ...lines],
    installWithMutsieve: [`${pip} ${mutsieve}`, ...lines],
    hasRule: hasGateRule(settings),
    refusesLostKills: settings.refuse_lost_kills === undefined,
  };
}

/** The gate's flags, to follow a command. */
export function rulesOf({ hasRule, refusesLostKills }: Job): string {
  return `${hasRule ? "" : " --max-material-survivors 0"}${refusesLostKills ? " --refuse-lost-kills" : ""}`;
}

export const script = (lines: string[]) => `${lines.join("\n")}\n`;
