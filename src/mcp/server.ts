import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { Context, Progress } from "../model/context.js";
import { errorMessage, MutsieveError } from "../model/errors.js";
import type { ProjectInput } from "../model/operation.js";
import { VERSION } from "../model/version.js";
import { shortened } from "../model/wording.js";
import { servedFolder } from "../project/served-folder.js";
import { warmProcesses } from "../system/warm.js";
import { ToolJobs } from "./jobs.js";
import { INSTRUCTIONS, LOOP_PROMPT, loopPromptText } from "./prompt.js";
import type { ToolReply } from "./reply.js";
import type { McpTool } from "./tool.js";
import { TOOL_SETS } from "./tools/index.js";
import { jobStatusTool } from "./tools/job-status.js";

const PROGRESS_INTERVAL_MS = 500;
const LONGEST_ERROR = 12_000;

export interface McpOptions extends ProjectInput {
  tools?: keyof typeof TOOL_SETS;
  /** Sends no structured content, which some clients show the model in place of the shorter text. */
  textOnly?: boolean;
}

function listing({ name, title, description, annotations, schema }: McpTool): ListedTool {
  // Some clients reject a schema that names its dialect.
  const { $schema, ...inputSchema } = z.toJSONSchema(schema, {
    io: "input",
    // zod gives every integer this bound, which tells a model nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return {
    name,
    title,
    description,
    annotations,
    inputSchema: inputSchema as ListedTool["inputSchema"],
  };
}

function progressSender({ _meta, notify }: ServerContext["mcpReq"]): Context["onProgress"] {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = { stage: "", at: 0, count: 0 };
  return ({ stage, done, total, running }: Progress) => {
    if (stage === last.stage && performance.now() - last.at < PROGRESS_INTERVAL_MS) return;
    // The protocol wants a number that only rises, and each stage counts from zero.
    last = { stage, at: performance.now(), count: last.count + 1 };
    const counted = total ? `${stage}: ${done} of ${total}` : stage;
    const message = running ? `${counted} (running ${running})` : counted;
    notify({
      method: "notifications/progress",
      params: { progressToken, progress: last.count, message },
    }).catch(() => {});
  };
}

async function asResult(reply: Promise<ToolReply>, textOnly: boolean): Promise<CallToolResult> {
  try {
    const { data, text } = await reply;
    return { content: [{ type: "text", text }], structuredContent: textOnly ? undefined : data };
  } catch (error) {
    if (!(error instanceof MutsieveError)) console.error(error);
    const text =
      error instanceof MutsieveError ? error.message : `A bug in mutsieve: ${errorMessage(error)}`;
    return { content: [{ type: "text", text: shortened(text, LONGEST_ERROR) }], isError: true };
  }
}

async function callAsJob(
  jobs: ToolJobs,
  tool: McpTool,
  input: unknown,
  defaults: ProjectInput,
  request: Context,
): Promise<ToolReply> {
  const job = jobs.start(tool.name, (context) => tool.call(input, defaults, context));
  try {
    return await job.wait(request);
  } finally {
    if (request.signal?.aborted) await job.cancel();
    if (job.isFinished) jobs.forget(job);
  }
}

/** The low-level server, since a tool checks its own input to give errors that name their fix. */
function createServer(
  { tools: set = "all", textOnly = false, ...defaults }: McpOptions,
  jobs: ToolJobs,
): Server {
  const server = new Server(
    { name: "mutsieve", version: VERSION },
    { capabilities: { tools: {}, prompts: {} }, instructions: INSTRUCTIONS },
  );
  const jobStatus = jobStatusTool(jobs);
  const tools = [...TOOL_SETS[set], jobStatus];
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(listing) }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool)
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool "${params.name}".`,
      );
    const request = { signal: mcpReq.signal, onProgress: progressSender(mcpReq) };
    return asResult(
      tool === jobStatus
        ? tool.call(params.arguments, defaults, request)
        : callAsJob(jobs, tool, params.arguments, defaults, request),
      textOnly,
    );
  });
  server.setRequestHandler("prompts/list", () => ({ prompts: [LOOP_PROMPT] }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    if (params.name !== LOOP_PROMPT.name)
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no prompt "${params.name}".`,
      );
    return {
      messages: [
        { role: "user", content: { type: "text", text: loopPromptText(params.arguments?.target) } },
      ],
    };
  });
  return server;
}

/**
 * Serves on stdin and stdout until the client goes or `signal` aborts, then ends every job.
 * The client's first message decides which generation of the protocol is spoken.
 */
export async function serve(options: McpOptions, signal: AbortSignal | undefined): Promise<void> {
  const jobs = new ToolJobs();
  const project = options.project && servedFolder(options.project);
  const connection = serveStdio(() => createServer({ ...options, project }, jobs));
  const release = warmProcesses.keep();
  await new Promise<unknown>((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    // The transport stops reading when stdout breaks or a message is too long for it.
    process.stdin.once("pause", resolve);
    signal?.addEventListener("abort", resolve);
  });
  await jobs.cancelAll();
  await release();
  await connection.close();
  process.stdin.destroy();
}
