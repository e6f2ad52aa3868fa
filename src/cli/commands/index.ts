import type { CommandDeclaration } from "../command.js";
import { AUTHORING_COMMANDS } from "./authoring.js";
import { CI_COMMANDS } from "./ci.js";
import { FUZZING_COMMANDS } from "./fuzzing.js";
import { MUTATION_COMMANDS } from "./mutation.js";
import { SET_UP_COMMANDS } from "./set-up.js";
import { SURVIVOR_COMMANDS } from "./survivors.js";
import { TRIAL_COMMANDS } from "./trials.js";
import { UPKEEP_COMMANDS } from "./upkeep.js";
import { WITNESS_COMMANDS } from "./witnesses.js";

/** In the order of `--help`. */
export const COMMANDS: CommandDeclaration[] = [
  ...MUTATION_COMMANDS,
  ...SURVIVOR_COMMANDS,
  ...WITNESS_COMMANDS,
  ...TRIAL_COMMANDS,
  ...CI_COMMANDS,
  ...AUTHORING_COMMANDS,
  ...FUZZING_COMMANDS,
  ...SET_UP_COMMANDS,
  ...UPKEEP_COMMANDS,
];
