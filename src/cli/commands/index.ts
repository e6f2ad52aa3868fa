import type { CommandDeclaration } from "../command.js";
import { AUTHORING_COMMANDS } from "./authoring.js";
import { CI_COMMANDS } from "./ci.js";
import { EDITOR_COMMANDS } from "./editor.js";
import { FUZZING_COMMANDS } from "./fuzzing.js";
import { MUTATION_COMMANDS } from "./mutation.js";
import { SET_UP_COMMANDS } from "./set-up.js";
import { SURVIVOR_COMMANDS } from "./survivors.js";
import { TRIAL_COMMANDS } from "./trials.js";
import { UPKEEP_COMMANDS } from "./upkeep.js";
import { WITNESS_COMMANDS } from "./witnesses.js";

/** Under the headings of `--help`, and in its order. */
export const COMMAND_GROUPS: Record<string, CommandDeclaration[]> = {
  "Find the gaps in your tests, and close them:": [
    ...MUTATION_COMMANDS,
    ...SURVIVOR_COMMANDS,
    ...WITNESS_COMMANDS,
    ...TRIAL_COMMANDS,
  ],
  "Gate and report:": CI_COMMANDS,
  "Work with a model:": AUTHORING_COMMANDS,
  "Find crashes:": FUZZING_COMMANDS,
  "Set up and maintain:": [...SET_UP_COMMANDS, ...UPKEEP_COMMANDS, ...EDITOR_COMMANDS],
};
