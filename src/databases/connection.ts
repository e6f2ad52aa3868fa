import { readFileSync } from "node:fs";
import type { Duplex } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import type { Client } from "pg";
import { z } from "zod";
import { isLoopback, serverAddress } from "../model/address.js";

/** Where a test meant to connect, by libpq's names. `databases/postgres.py` sends it. */
export const targetSchema = z.object({
  host: z.string(),
  port: z.coerce.number(),
  user: z.string(),
  password: z.string().default(""),
  sslmode: z.string().default("prefer"),
  sslrootcert: z.string().optional(),
  sslcert: z.string().optional(),
  sslkey: z.string().optional(),
});
export type Target = z.infer<typeof targetSchema>;

export function addressOf({ host, port }: Target): string {
  return host.startsWith("/") ? `${host}/.s.PGSQL.${port}` : serverAddress(host, port);
}

/** The ways to connect that libpq's `sslmode` allows, in the order to try them. */
function encryptions(target: Target): (ConnectionOptions | false)[] {
  const { host, sslmode, sslrootcert, sslcert, sslkey } = target;
  if (sslmode === "disable" || host.startsWith("/")) return [false];
  const read = (path?: string) => (path && path !== "system" ? readFileSync(path) : undefined);
  const tls = {
    ...{ ca: read(sslrootcert), cert: read(sslcert), key: read(sslkey) },
    rejectUnauthorized: sslmode.startsWith("verify") || sslrootcert !== undefined,
    ...(sslmode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  if (sslmode !== "prefer" && sslmode !== "allow") return [tls];
  return isLoopback(addressOf(target)) ? [false, tls] : [tls, false];
}

export interface Connected {
  client: Client;
  /** The settings that the server reported at the start. */
  parameters: Map<string, string>;
  pid: number;
}

/** `settings` are a client's start-up parameters. */
export async function connect(
  target: Target,
  database: string,
  { options = "", ...settings }: Record<string, string> = {},
): Promise<Connected> {
  const { Client, DatabaseError } = (await import("pg")).default;
  const flags = Object.entries(settings).map(
    ([name, value]) => `-c ${name}=${value.replace(/[\s\\]/g, "\\$&")}`,
  );
  const { host, port, user, password } = target;
  const errors: unknown[] = [];
  for (const ssl of encryptions(target)) {
    const client = new Client({
      ...{ host, port, user, database, ssl, password: () => password },
      options: [options, ...flags].join(" ").trim(),
    });
    const connected: Connected = { client, parameters: new Map(), pid: 0 };
    client.connection.on("parameterStatus", ({ parameterName, parameterValue }) =>
      connected.parameters.set(parameterName, parameterValue),
    );
    client.connection.on("backendKeyData", ({ processID }) => {
      connected.pid = processID;
    });
    client.on("error", () => {}); // The next query fails too, and says why.
    try {
      await client.connect();
      return connected;
    } catch (error) {
      errors.push(error);
      client.connection.stream.destroy();
    }
  }
  throw errors.findLast((error) => error instanceof DatabaseError) ?? errors[0];
}

/** Takes a connection away from the library, which has done the login. */
export function socketOf({ client }: Connected): Duplex {
  return client.connection.stream.removeAllListeners("data");
}
