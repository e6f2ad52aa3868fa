import { mkdirSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { targetSchema } from "./connection.js";
import { Copies } from "./copies.js";
import { Link } from "./link.js";
import type { Servers } from "./servers.js";
import { encode, fieldsOf, int32, type Message, MessageReader, message } from "./wire.js";

/** What a connection's first message asks for. The last four are `databases/postgres.py`'s. */
const CODES = { cancel: 80877102, canFork: 1, beginFork: 2, endFork: 3, isFlushed: 4 };
const ASK_FOR_PASSWORD = message("R", int32(3));

function startupParameters(body: Buffer): Record<string, string> {
  const { texts } = fieldsOf(body.subarray(4), Number.POSITIVE_INFINITY);
  const pairs = texts.flatMap((name, at) => (name && at % 2 === 0 ? [[name, texts[at + 1]]] : []));
  return Object.fromEntries(pairs);
}

interface Peer {
  reader: MessageReader;
  startup?: Record<string, string>;
  link?: Link;
}

/** Stands for every PostgreSQL server to the processes of one working copy. */
export class DatabaseProxy {
  /** In a folder of its own, by the name that libpq expects. */
  readonly path: string;
  readonly copies = new Copies();
  private readonly peers = new Map<Socket, Peer>();
  /** A fork has shut down a connection that its parent still needs. */
  private isBroken = false;
  private readonly listener = createServer((socket) => this.accept(socket));

  constructor(
    folder: string,
    private readonly servers: Servers,
  ) {
    mkdirSync(folder, { recursive: true });
    this.path = join(folder, ".s.PGSQL.5432");
    this.listener.listen({ path: this.path, exclusive: true });
  }

  private get links(): Link[] {
    return [...this.peers.values()].flatMap(({ link }) => link ?? []);
  }

  private accept(socket: Socket): void {
    const peer: Peer = { reader: new MessageReader(false) };
    this.peers.set(socket, peer);
    socket.on("close", async () => {
      await peer.link?.detach();
      this.peers.delete(socket);
    });
    socket.on("end", () => {
      this.isBroken ||= peer.link?.isInherited ?? false;
    });
    socket.on("error", () => socket.destroy());
    socket.on("data", (chunk: Buffer) => {
      const messages = peer.reader.take(chunk);
      if (peer.link) peer.link.forward(messages);
      else if (messages[0]) this.greet(socket, peer, messages[0]).catch(() => socket.destroy());
    });
  }

  /** The client's password tells where it meant to connect. */
  private async greet(socket: Socket, peer: Peer, { body }: Message): Promise<void> {
    if (peer.startup) {
      const { user = "", database = user, client_encoding: _, ...settings } = peer.startup;
      const target = targetSchema.parse(JSON.parse(fieldsOf(body, 1).texts.join()));
      peer.link = new Link(socket, { target, database, settings }, this.servers, this.copies);
      return;
    }
    const answer = await this.answer(body);
    if (answer !== undefined) return void socket.end(answer);
    peer.startup = startupParameters(body);
    socket.write(encode([ASK_FOR_PASSWORD]));
  }

  /** Absent if this is a client that wants to log in. */
  private async answer(request: Buffer): Promise<string | undefined> {
    const code = request.readInt32BE();
    if (!Object.values(CODES).includes(code)) return undefined;
    await setImmediate(); // The asker may have closed a connection just before.
    if (code === CODES.cancel) {
      await Promise.all(this.links.map((link) => link.cancel(request.readInt32BE(4))));
      return "";
    }
    if (code === CODES.endFork) {
      await Promise.all(this.links.map((link) => link.endFork()));
      // A fork that was killed may have sent half a message.
      for (const peer of this.peers.values()) if (peer.link) peer.reader = new MessageReader();
      await this.copies.pop();
      return "y";
    }
    if (code === CODES.isFlushed)
      return [...this.peers.keys()].some(({ writableLength }) => writableLength > 0) ? "n" : "y";
    const open = [...this.peers].flatMap(([{ destroyed }, { link }]) =>
      link && !destroyed ? link : [],
    );
    if (this.isBroken || !open.every(({ isRepeatable }) => isRepeatable)) return "n";
    if (code === CODES.beginFork) {
      await Promise.all(this.links.map((link) => link.beginFork()));
      this.copies.push();
    }
    return "y";
  }

  /** The next process starts from the user's own rows again. */
  reset(): void {
    for (const socket of this.peers.keys()) socket.destroy();
    this.copies.clear();
    this.isBroken = false;
  }

  async close(): Promise<void> {
    this.listener.close();
    const { links } = this;
    this.reset();
    await Promise.all(links.map((link) => link.detach()));
    await this.copies.close();
  }
}
