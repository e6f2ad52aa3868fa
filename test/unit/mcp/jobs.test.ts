import { expect, test } from "vitest";
import { ToolJobs } from "../../../src/mcp/jobs.js";

test("a job's id names no job of a server that is started later", async () => {
  const work = async () => ({ data: {}, text: "" });
  const [earlier, later] = [new ToolJobs(), new ToolJobs()];
  const [old, own] = [earlier.start("run_mutmut", work), later.start("run_tests", work)];
  await Promise.all([old.reply, own.reply]);
  expect(later.get(own.id)).toBe(own);
  expect(() => later.get(old.id)).toThrow("There is no job");
});
