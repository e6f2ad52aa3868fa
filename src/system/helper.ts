import { createInterface } from "node:readline";
import type { z } from "zod";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import { helperCommand, type Process, type ProcessOptions, startProcess } from "./process.js";
import { warmProcesses } from "./warm.js";

export interface HelperOptions extends ProcessOptions {
  /** Flags for the interpreter. By default it sees the standard library alone. */
  flags?: string[];
  /** The helper may be started ahead, since nothing that it does before its first request goes stale. */
  mayBeWarm?: boolean;
}

/** A running Python helper, and the JSON lines that it speaks. */
export class Helper {
  private readonly lines: AsyncIterator<string>;

  private constructor(
    private readonly name: string,
    readonly process: Process,
    private readonly signal: AbortSignal | undefined,
  ) {
    const reader = createInterface({ input: process.replies });
    this.lines = reader[Symbol.asyncIterator]();
    void process.ended.then(() => reader.close());
  }

  static async start(name: string, options: HelperOptions): Promise<Helper> {
    const command = helperCommand(options.python, name, options.flags ?? ["-I", "-S"]);
    return Helper.ofCommand(name, command, options);
  }

  /** Starts any program that speaks a helper's protocol, such as pytest with our plugin. */
  static async ofCommand(name: string, command: string[], options: HelperOptions) {
    const starting = options.mayBeWarm
      ? warmProcesses.start(command, options)
      : startProcess(command, options);
    return new Helper(name, await starting, options.signal);
  }

  send(request: unknown): void {
    this.process.write(`${JSON.stringify(request)}\n`);
  }

  /** The next reply, or `undefined` once the helper has ended. */
  async receive<T>(schema: z.ZodType<T>): Promise<T | undefined> {
    const line = await this.lines.next();
    if (line.done || this.signal?.aborted) await this.process.ended;
    throwIfAborted(this.signal);
    return line.done ? undefined : schema.parse(JSON.parse(line.value));
  }

  /** The next reply. Throws, with Python's output, if the helper has ended. */
  async expect<T>(schema: z.ZodType<T>): Promise<T> {
    const reply = await this.receive(schema);
    if (reply !== undefined) return reply;
    const { code, output } = await this.process.ended;
    throw new MutsieveError(
      `Python ended with code ${code} in mutsieve's "${this.name}" step:\n${quotedTail(output)}`,
      "Run `mutsieve doctor` to check the interpreter, or choose another with --python.",
    );
  }

  async stop(): Promise<void> {
    await this.process.kill();
  }
}

/** Starts a helper and stops it when `use` returns. */
export async function withHelper<T>(
  name: string,
  options: HelperOptions,
  use: (helper: Helper) => Promise<T>,
): Promise<T> {
  const helper = await Helper.start(name, options);
  try {
    return await use(helper);
  } finally {
    await helper.stop();
  }
}

/** Starts a helper, sends it one request, and returns its reply. */
export function askHelper<T>(
  name: string,
  request: unknown,
  schema: z.ZodType<T>,
  options: HelperOptions,
): Promise<T> {
  return withHelper(name, options, (helper) => {
    helper.send(request);
    return helper.expect(schema);
  });
}
