// A server's address is `host:port`, or the path of its socket. `isolation/network.py` writes the same.

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|::1?|)$/i;

export function serverAddress(host: string, port: number | string): string {
  return `${LOOPBACK.test(host) ? "localhost" : host.toLowerCase()}:${port}`;
}

/** Absent for a path. */
export function hostAndPort(address: string): { host: string; port: number } | undefined {
  const [, host, port] = /^\[?([^/\s@]*?)\]?:(\d{1,5})$/.exec(address) ?? [];
  return host === undefined || Number(port) > 65535 ? undefined : { host, port: Number(port) };
}

/** A socket is always on this machine. */
export function isLoopback(address: string): boolean {
  return (hostAndPort(address)?.host ?? "localhost") === "localhost";
}
