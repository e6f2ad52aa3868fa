import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { COMMAND, python } from "./project.js";

const IDENTITY = { name: "test", version: "1" };
export const NEWER_PROTOCOL = "2026-07-28";

function serverIn(project, env = {}, flags = []) {
  return {
    command: process.execPath,
    args: [COMMAND, "mcp", "--python", project.python, ...flags],
    cwd: project.root,
    env: { ...process.env, ...project.env, ...env },
  };
}

function callers(callTool) {
  const callOnce = async (name, args = {}, options = {}) => {
    const result = await callTool({ name, arguments: args }, options);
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
  return { call, callOnce };
}

/** The 1.x SDK's client, on the built server started in a project. It closes with the test. */
export async function connect(project, env = {}, flags = []) {
  const transport = new OlderTransport(serverIn(project, env, flags));
  const client = new OlderClient(IDENTITY);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const callTool = (params, options) => client.callTool(params, undefined, options);
  return { client, transport, ...callers(callTool) };
}

/** The 2.x client, which refuses a server that does not speak the newer protocol. */
export async function connectPinned(project) {
  const client = new Client(IDENTITY, { versionNegotiation: { mode: { pin: NEWER_PROTOCOL } } });
  await client.connect(new StdioClientTransport(serverIn(project)));
  onTestFinished(() => client.close());
  return callers((params, options) => client.callTool(params, options));
}

/** Python's `mcp` client, behind a script that relays calls to it. */
export async function connectFromPython(project) {
  const script = fileURLToPath(new URL("mcp_client.py", import.meta.url));
  const relay = execa(python("mcp-client"), [script], { stderr: "inherit", buffer: false });
  onTestFinished(async () => {
    relay.stdin.end();
    await relay;
  });
  const lines = createInterface(relay.stdout)[Symbol.asyncIterator]();
  const ask = async (message) => {
    relay.stdin.write(`${JSON.stringify(message)}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const protocol = await ask(serverIn(project));
  const callTool = async (params, { onprogress }) => {
    const { result, progress } = await ask(params);
    for (const message of progress) onprogress?.({ message });
    return result;
  };
  return { protocol, ...callers(callTool) };
}
