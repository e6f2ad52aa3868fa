import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
  type ProgressToken,
  type ServerNotification,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Context, Progress } from "../model/context.js";
import { errorMessage, MutsieveError } from "../model/errors.js";
import type { ProjectInput } from "../model/operation.js";
import { VERSION } from "../model/version.js";
import { shortened } from "../model/wording.js";
import { Jobs } from "./jobs.js";
import { INSTRUCTIONS, LOOP_PROMPT, loopPromptText } from "./prompt.js";
import type { Reply, Tool } from "./tool.js";
import { TOOLS } from "./tools/index.js";
import { jobStatusTool } from "./tools/job-status.js";

const PROGRESS_INTERVAL_MS = 500;
const LONGEST_ERROR = 12_000;

function listing({ name, title, description, annotations, schema }: Tool) {
  // Some clients reject a schema that names its dialect.
  const { $schema, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return { name, title, description, annotations, inputSchema };
}

function progressSender(
  progressToken: ProgressToken | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): Context["onProgress"] {
  if (progressToken === undefined) return undefined;
  let last = { stage: "", at: 0, count: 0 };
  return ({ stage, done, total }: Progress) => {
    if (stage === last.stage && performance.now() - last.at < PROGRESS_INTERVAL_MS) return;
    // The protocol wants a number that only rises, and each stage counts from zero.
    last = { stage, at: performance.now(), count: last.count + 1 };
    const message = total ? `${stage}: ${done} of ${total}` : stage;
    send({
      method: "notifications/progress",
      params: { progressToken, progress: last.count, message },
    }).catch(() => {});
  };
}

async function asResult(reply: Promise<Reply>): Promise<CallToolResult> {
  try {
    const { data, text } = await reply;
    return { content: [{ type: "text", text }], structuredContent: data };
  } catch (error) {
    if (!(error instanceof MutsieveError)) console.error(error);
    const text =
      error instanceof MutsieveError ? error.message : `A bug in mutsieve: ${errorMessage(error)}`;
    return { content: [{ type: "text", text: shortened(text, LONGEST_ERROR) }], isError: true };
  }
}

async function callAsJob(
  jobs: Jobs,
  tool: Tool,
  input: unknown,
  defaults: ProjectInput,
  request: Context,
): Promise<Reply> {
  const job = jobs.start(tool.name, (context) => tool.call(input, defaults, context));
  try {
    return await job.wait(request);
  } finally {
    if (request.signal?.aborted) await job.cancel();
    if (job.isFinished) jobs.forget(job);
  }
}

function createServer(jobs: Jobs, defaults: ProjectInput): Server {
  const server = new Server(
    { name: "mutsieve", version: VERSION },
    { capabilities: { tools: {}, prompts: {} }, instructions: INSTRUCTIONS },
  );
  const jobStatus = jobStatusTool(jobs);
  const tools = [...TOOLS, jobStatus];
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(listing) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const request = {
      signal,
      onProgress: progressSender(params._meta?.progressToken, sendNotification),
    };
    return asResult(
      tool === jobStatus
        ? tool.call(params.arguments, defaults, request)
        : callAsJob(jobs, tool, params.arguments, defaults, request),
    );
  });
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: [LOOP_PROMPT] }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    if (params.name !== LOOP_PROMPT.name)
      throw new McpError(ErrorCode.InvalidParams, `There is no prompt "${params.name}".`);
    return {
      messages: [
        { role: "user", content: { type: "text", text: loopPromptText(params.arguments?.target) } },
      ],
    };
  });
  return server;
}

/** Serves on stdin and stdout until the client goes or `signal` aborts, then ends every job. */
export async function serve(
  defaults: ProjectInput,
  signal: AbortSignal | undefined,
): Promise<void> {
  const jobs = new Jobs();
  const server = createServer(jobs, defaults);
  const finished = new Promise<void>((resolve) => {
    // The SDK's transport does not notice stdin closing.
    process.stdin.once("end", resolve).once("close", resolve);
    signal?.addEventListener("abort", () => resolve());
    server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport());
  await finished;
  await jobs.cancelAll();
  await server.close();
  process.stdin.destroy();
}
