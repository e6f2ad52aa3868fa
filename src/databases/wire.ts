// PostgreSQL's messages, from https://www.postgresql.org/docs/current/protocol-message-formats.html

export interface Message {
  /** Empty for the first message of a connection, which has none. */
  type: string;
  body: Buffer;
}

const LENGTH_BYTES = 4;

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(LENGTH_BYTES);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Texts are ended with a zero byte. */
export function message(type: string, ...parts: (string | Buffer)[]): Message {
  const bytes = parts.map((part) => (typeof part === "string" ? Buffer.from(`${part}\0`) : part));
  return { type, body: Buffer.concat(bytes) };
}

export function encode(messages: readonly Message[]): Buffer {
  return Buffer.concat(
    messages.flatMap(({ type, body }) => [
      Buffer.from(type),
      int32(body.length + LENGTH_BYTES),
      body,
    ]),
  );
}

/** The first `count` texts of a body, and the bytes after them. */
export function fieldsOf(body: Buffer, count: number): { texts: string[]; rest: Buffer } {
  const texts: string[] = [];
  let rest = body;
  for (let end = rest.indexOf(0); texts.length < count && end >= 0; end = rest.indexOf(0)) {
    texts.push(rest.toString("utf8", 0, end));
    rest = rest.subarray(end + 1);
  }
  return { texts, rest };
}

export function fatalError(code: string, text: string): Message {
  return message("E", "SFATAL", "VFATAL", `C${code}`, `M${text}`, "");
}

/** Cuts a stream of bytes into messages. */
export class MessageReader {
  private chunks: Buffer[] = [];
  /** A large message is joined once, when all of it has come. */
  private missing = 0;

  constructor(private hasTypes = true) {}

  take(chunk: Buffer): Message[] {
    this.chunks.push(chunk);
    this.missing -= chunk.length;
    if (this.missing > 0) return [];
    const messages: Message[] = [];
    for (let rest = Buffer.concat(this.chunks); ; this.hasTypes = true) {
      const start = Number(this.hasTypes);
      const header = start + LENGTH_BYTES;
      const end = rest.length < header ? header : start + rest.readUInt32BE(start);
      if (rest.length < end || end < header) {
        [this.chunks, this.missing] = [[rest], end - rest.length];
        return messages;
      }
      messages.push({ type: rest.toString("latin1", 0, start), body: rest.subarray(header, end) });
      rest = rest.subarray(end);
    }
  }
}
