// The two ways in which a task reaches mutsieve. Each returns the result as data.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { COMMAND, run } from "../../scripts/commands.mjs";

export async function byCommand(root, args) {
  const { stdout, stderr } = await run([process.execPath, COMMAND, ...args, "--json"], {
    cwd: root,
    reject: false,
  });
  const result = stdout && JSON.parse(stdout);
  if (!result || result.error) throw new Error(stderr || stdout);
  return result;
}

export async function byMcp(root, [name, input]) {
  const client = new Client({ name: "bench", version: "1" });
  const server = { command: process.execPath, args: [COMMAND, "mcp"], cwd: root, env: process.env };
  await client.connect(new StdioClientTransport(server));
  const call = (name, input) => client.callTool({ name, arguments: input }, { timeout: 600_000 });
  try {
    let reply = await call(name, input);
    while (reply.structuredContent?.status === "running")
      reply = await call("job_status", { job_id: reply.structuredContent.job_id });
    if (reply.isError) throw new Error(reply.content[0].text);
    return reply.structuredContent;
  } finally {
    await client.close();
  }
}
