import { connect } from "node:net";
import { hostAndPort } from "../model/address.js";
import { unique } from "../model/collections.js";
import { readText } from "./files.js";

const ANSWER_MS = 2000;
/** A row of the kernel's table: the local address and port, the remote ones, and the state. */
const LISTENING = /^\s*\d+: \w+:(\w{4}) \S+ 0A /gm;

/** The TCP ports on which something on this machine listens. Only Linux tells. */
export function listeningPorts(): number[] {
  const table = ["tcp", "tcp6"].map((name) => readText(`/proc/net/${name}`) ?? "").join("");
  const ports = [...table.matchAll(LISTENING)].map(([, port = ""]) => Number.parseInt(port, 16));
  return unique(ports).sort((a, b) => a - b);
}

/** Whether a server takes a connection there. Nothing is sent to it. */
export function isListening(address: string): Promise<boolean> {
  const place = hostAndPort(address) ?? { path: address.replace(/^@/, "\0") };
  return new Promise((resolve) => {
    const socket = connect({ ...place, timeout: ANSWER_MS });
    for (const event of ["connect", "error", "timeout"]) {
      socket.on(event, () => {
        socket.destroy();
        resolve(event === "connect");
      });
    }
  });
}
