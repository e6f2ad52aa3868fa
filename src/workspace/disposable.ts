import { homedir } from "node:os";
import { resolve } from "node:path";
import { hostAndPort, isLoopback, serverAddress } from "../model/address.js";
import { MutsieveError } from "../model/errors.js";
import { realPathSoFar } from "../project/root.js";
import { isSocket, isWithin } from "../system/files.js";
import { listeningPorts } from "../system/network.js";

/** A program that connects to one of these on any host is taken to use a database or a queue. */
const SERVICE_PORTS = [1433, 1521, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 11211, 27017];

/** A CI job lists its own services here, with spaces between. */
export const DISPOSABLE_VARIABLE = "MUTSIEVE_DISPOSABLE";
const ANY_PORT = /^[\w.-]+:\*$/;

/** The servers and outside paths that the user lets mutants change. */
export class Disposable {
  readonly servers: string[] = [];
  readonly paths: string[] = [];
  /** A CI job's own servers end with it. */
  readonly includesLoopback = !/^(|0|false)$/i.test(process.env.CI ?? "");
  /** The ports of this machine's other servers. */
  readonly localPorts: number[];
  /** The ports that programs may not connect to. */
  readonly closedPorts: number[];

  constructor(root: string, entries: readonly string[]) {
    for (const entry of [...entries, ...(process.env[DISPOSABLE_VARIABLE]?.match(/\S+/g) ?? [])]) {
      const server = hostAndPort(entry);
      if (server) this.servers.push(serverAddress(server.host, server.port));
      else if (ANY_PORT.test(entry)) this.servers.push(entry.toLowerCase());
      else this.paths.push(pathOf(entry, root));
    }
    const isClosed = (port: number) =>
      !this.servers.some((each) => each.endsWith(`:${port}`) || ANY_PORT.test(each));
    const listening = listeningPorts();
    this.localPorts = this.includesLoopback ? [] : listening.filter(isClosed);
    const remote = SERVICE_PORTS.filter((port) => isClosed(port) && !listening.includes(port));
    this.closedPorts = [...this.localPorts, ...remote];
  }

  includes(address: string): boolean {
    if ([address, address.replace(/\d+$/, "*")].some((each) => this.servers.includes(each)))
      return true;
    if (!address.startsWith("/")) return this.includesLoopback && isLoopback(address);
    return (
      (this.includesLoopback && isSocket(address)) ||
      this.paths.some((path) => isWithin(realPathSoFar(address), path))
    );
  }
}

function pathOf(entry: string, root: string): string {
  if (!/^[/~.]/.test(entry) || entry.includes("://")) {
    throw new MutsieveError(
      `disposable: "${entry}" is neither a server nor a path.`,
      'Write a server as "localhost:6379", and start a path with /, ~/ or ../.',
    );
  }
  return realPathSoFar(resolve(root, entry.replace(/^~(?=\/|$)/, homedir())));
}
