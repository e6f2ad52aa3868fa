import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { errorCode, errorMessage } from "../model/errors.js";
import { type Connected, connect, socketOf, type Target } from "./connection.js";
import { type Copies, serverCommand } from "./copies.js";
import { CopyError, type Server } from "./server.js";
import type { Servers } from "./servers.js";
import { SessionState } from "./session-state.js";
import {
  encode,
  fatalError,
  fieldsOf,
  int32,
  type Message,
  MessageReader,
  message,
} from "./wire.js";

const CONNECTION_FAILURE = "08006";
const TERMINATE = message("X");

export interface Login {
  target: Target;
  database: string;
  /** The other start-up parameters. */
  settings: Record<string, string>;
}

/**
 * One connection of the tests. The connection to the server behind it can be replaced, so a fork
 * that inherits it gets a database of its own.
 */
export class Link {
  /** The state to go back to, for each fork that has inherited this link. */
  private readonly saved: SessionState[] = [];
  private state = new SessionState();
  private server: Server | undefined;
  private backend: Duplex | undefined;
  private backendPid = 0;
  private key = 0;
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: Socket,
    private readonly login: Login,
    private readonly servers: Servers,
    private readonly copies: Copies,
  ) {
    client.on("drain", () => this.backend?.resume());
    this.inTurn(async () => {
      const { parameters, pid } = await this.attach();
      this.key = pid;
      const reports = [...parameters].map(([name, value]) => message("S", name, value));
      const ready = [message("K", int32(pid), int32(0)), message("Z", Buffer.from("I"))];
      client.write(encode([message("R", int32(0)), ...reports, ...ready]));
    });
  }

  get isInherited(): boolean {
    return this.saved.length > 0;
  }

  get isRepeatable(): boolean {
    return this.server !== undefined && this.state.isRepeatable;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(work).catch((error) => {
      const code = /^[0-9A-Z]{5}$/.exec(errorCode(error) ?? "")?.[0] ?? CONNECTION_FAILURE;
      const text = (errorMessage(error) || String(errorCode(error))).replace(
        /mutsieve_\w{8}_\d+_/g,
        "",
      );
      const fix = error instanceof CopyError ? ` ${error.fix}` : "";
      this.client.write(encode([fatalError(code, text + fix)]));
      this.end();
    });
    return this.turn;
  }

  /** An inherited link stays open, for the process that it came from. */
  private end(): void {
    if (!this.isInherited) this.client.end();
  }

  private async databaseName(): Promise<string> {
    const { target, database } = this.login;
    this.server = await this.servers.serverFor(target, database);
    try {
      return this.server ? await this.copies.nameOf(this.server, database) : database;
    } catch (error) {
      if (!(error instanceof CopyError && this.servers.needsItself(target, error))) throw error;
      this.servers.stopCopying([target]);
      return this.databaseName();
    }
  }

  private async attach(): Promise<Connected> {
    const { target, settings } = this.login;
    const connected = await connect(target, await this.databaseName(), settings);
    const [backend, reader, replay] = [
      socketOf(connected),
      new MessageReader(),
      this.state.replay(),
    ];
    // The client has had the answers to these once already.
    let repeats = replay.filter(({ type }) => type === "Q" || type === "S").length;
    backend.on("data", (chunk: Buffer) => {
      if (backend !== this.backend) return;
      const answers = reader.take(chunk).filter(({ type }) => {
        const isRepeat = repeats > 0;
        if (isRepeat && type === "Z") repeats--;
        return !isRepeat;
      });
      for (const answer of answers) this.state.received(answer);
      if (answers.length > 0 && !this.client.write(encode(answers))) backend.pause();
    });
    backend.on("close", () => backend === this.backend && this.end());
    backend.write(encode(replay));
    [this.backend, this.backendPid] = [backend, connected.pid];
    return connected;
  }

  forward(messages: Message[]): void {
    this.inTurn(async () => {
      const isEnding = messages.at(-1)?.type === TERMINATE.type;
      const outgoing: Message[] = [];
      for (const each of isEnding ? messages.slice(0, -1) : messages) {
        if (!this.backend) await this.attach();
        const rewritten = await this.rewritten(each);
        this.state.sent(rewritten);
        outgoing.push(rewritten);
      }
      if (outgoing.length > 0) this.backend?.write(encode(outgoing));
      if (isEnding) await this.hangUp().then(() => this.end());
    });
  }

  private async rewritten(original: Message): Promise<Message> {
    const { type, body } = original;
    if (!this.server || (type !== "Q" && type !== "P")) return original;
    const { texts, rest } = fieldsOf(body, type === "Q" ? 1 : 2);
    const sql = texts.pop() ?? "";
    const command = serverCommand(sql);
    const reason =
      command && new CopyError(`The tests run ${command}, which changes the whole server.`, "");
    if (reason && !this.servers.needsItself(this.login.target, reason)) throw reason;
    const own = await this.copies.rewritten(this.server, sql);
    return own === sql ? original : message(type, ...texts, own, rest);
  }

  /** Returns once the server has let go of the database. */
  private async hangUp(): Promise<void> {
    const { backend } = this;
    this.backend = undefined;
    if (!backend || backend.destroyed) return;
    if (this.state.isWaiting) return void backend.destroy();
    backend.resume().write(encode([TERMINATE]));
    await new Promise((resolve) => backend.once("close", resolve));
  }

  detach(): Promise<void> {
    return this.inTurn(() => this.hangUp());
  }

  async beginFork(): Promise<void> {
    await this.detach();
    this.saved.push(this.state.copy());
  }

  async endFork(): Promise<void> {
    await this.detach();
    const saved = this.saved.pop();
    if (saved) this.state = saved;
    else this.client.destroy();
  }

  async cancel(key: number): Promise<void> {
    if (key !== this.key) return;
    const { target, database } = this.login;
    const { client } = await connect(target, this.server ? "postgres" : database);
    await client
      .query("select pg_cancel_backend($1)", [this.backendPid])
      .finally(() => client.end());
  }
}
