import type { CommandDeclaration } from "../command.js";

export const WITNESS_COMMANDS: CommandDeclaration[] = [];
