import type { CommandDeclaration } from "../command.js";

export const FUZZING_COMMANDS: CommandDeclaration[] = [];
