import type { CommandDeclaration } from "../command.js";

export const AUTHORING_COMMANDS: CommandDeclaration[] = [];
