import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { COMMAND } from "./project.js";

/** The SDK's client, on the built server started in a project. It closes with the test. */
export async function connect(project, env = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [COMMAND, "mcp", "--python", project.python],
    cwd: project.root,
    env: { ...process.env, ...project.env, ...env },
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());

  const callOnce = async (name, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    return {
      text: result.content[0].text,
      data: result.structuredContent,
      isError: result.isError === true,
    };
  };
  /** Follows a job to its end, as an agent does. */
  const call = async (name, args, options) => {
    let reply = await callOnce(name, args, options);
    while (reply.data?.status === "running")
      reply = await callOnce("job_status", { job_id: reply.data.job_id });
    return reply;
  };
  return { client, transport, call, callOnce };
}
