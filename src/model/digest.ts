import { createHash } from "node:crypto";

const DIGEST_LENGTH = 16;

export function digestBytes(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex").slice(0, DIGEST_LENGTH);
}

/** A short, stable hash of any JSON values. */
export function digest(...parts: unknown[]): string {
  return digestBytes(JSON.stringify(parts));
}
