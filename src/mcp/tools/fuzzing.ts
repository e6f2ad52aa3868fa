import type { Tool } from "../tool.js";

export const FUZZING_TOOLS: Tool[] = [];
