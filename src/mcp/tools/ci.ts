import type { Tool } from "../tool.js";

export const CI_TOOLS: Tool[] = [];
