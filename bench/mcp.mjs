import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export async function withServer(command, flags, use) {
  const client = new Client({ name: "bench", version: "1" });
  const server = { command: process.execPath, args: [command, "mcp", ...flags] };
  await client.connect(new StdioClientTransport({ ...server, env: process.env }));
  return use(client).finally(() => client.close());
}

/** Follows a job to its end, as an agent does. */
export async function callToEnd(client, name, args = {}) {
  let result = await client.callTool({ name, arguments: args });
  while (result.structuredContent?.status === "running") {
    const { job_id } = result.structuredContent;
    result = await client.callTool({ name: "job_status", arguments: { job_id } });
  }
  if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
  return result;
}
