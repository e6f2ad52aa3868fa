import type { Tool } from "../tool.js";

export const AUTHORING_TOOLS: Tool[] = [];
