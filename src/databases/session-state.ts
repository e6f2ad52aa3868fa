import { fieldsOf, int32, type Message, message } from "./wire.js";

interface Command {
  sql: string;
  /** Runs it again, whatever has become of its prepared statement. */
  messages: Message[];
  hasWritten?: boolean;
}

const SYNC = message("S");
/** Commands whose effect outlasts their transaction. */
const SETTING =
  /^\s*(set(?!\s+(local|transaction|constraints)\b)|reset|listen|unlisten|prepare|deallocate|discard)\b|\b(set_config|pg_(try_)?advisory_(un)?lock\w*)\s*\(/i;
const READING_TAG =
  /^(SELECT|SHOW|BEGIN|START|SAVEPOINT|RELEASE|ROLLBACK|SET|RESET|DEALLOCATE|PREPARE|LOCK|DECLARE|FETCH|CLOSE)\b/;
const SAVEPOINT = /^\s*(savepoint|rollback\s+to(?:\s+savepoint)?)\s+([^\s;]+)/i;
const TEMPORARY_TABLE = /\bcreate\s+((global|local)\s+)?temp(orary)?\b/i;
/** A longer transaction would take longer to repeat than to avoid. */
const MOST_REPEATED_COMMANDS = 500;

/** What a session has set up on the server, so that a new connection can be brought to it. */
export class SessionState {
  /** Whether the server is working on a command. */
  isWaiting = false;
  /** By name, the text and the parameter types. */
  private statements = new Map<string, { sql: string; types: Buffer }>();
  private settings = new Map<string, Command>();
  /** The commands since the last commit, less those that a savepoint has undone. */
  private transaction: Command[] = [];
  private lastTag = "";
  private hasTemporaryTables = false;

  copy(): SessionState {
    return Object.assign(new SessionState(), this, {
      statements: new Map(this.statements),
      settings: new Map(this.settings),
      transaction: this.transaction.map((command) => ({ ...command })),
    });
  }

  /** Uncommitted rows cannot be made again, since they may hold a time or a random id. */
  get isRepeatable(): boolean {
    const { transaction, isWaiting, hasTemporaryTables } = this;
    if (isWaiting || hasTemporaryTables || transaction.length > MOST_REPEATED_COMMANDS)
      return false;
    return !transaction.some(({ hasWritten }) => hasWritten);
  }

  /** The messages that bring a new connection to this state. */
  replay(): Message[] {
    const named = [...this.statements].filter(([name]) => name !== "");
    return [
      ...[...this.settings.values()].flatMap(({ messages }) => messages),
      ...named.flatMap(([name, { sql, types }]) => [message("P", name, sql, types), SYNC]),
      ...this.transaction.flatMap(({ messages }) => messages),
    ];
  }

  sent({ type, body }: Message): void {
    if (!"QPBC".includes(type)) return;
    const { texts, rest } = fieldsOf(body, 2);
    const [first = "", second = ""] = texts;
    if (type === "P") this.statements.set(first, { sql: second, types: rest });
    else if (type === "C" && first.startsWith("S")) this.statements.delete(first.slice(1));
    else if (type === "Q") this.add(first, [{ type, body }]);
    else if (type === "B") {
      const { sql = "", types = "" } = this.statements.get(second) ?? {};
      const bound = [message("P", "", sql, types), message("B", "", "", rest)];
      this.add(sql, [...bound, message("E", "", int32(0)), SYNC]);
    }
  }

  private add(sql: string, messages: Message[]): void {
    this.isWaiting = true;
    this.hasTemporaryTables ||= TEMPORARY_TABLE.test(sql);
    const [, freed] = /^\s*(?:deallocate|discard)\s+(?:prepare\s+)?"?(\w+)/i.exec(sql) ?? [];
    if (freed?.toLowerCase() === "all") this.statements.clear();
    else if (freed && this.statements.delete(freed)) return;
    const [, verb = "", name] = SAVEPOINT.exec(sql) ?? [];
    const isItsSavepoint = (each: Command) => SAVEPOINT.exec(each.sql)?.[2] === name;
    if (/^rollback/i.test(verb))
      this.transaction.length = this.transaction.findLastIndex(isItsSavepoint) + 1;
    else if (freed?.toLowerCase() !== "all") this.transaction.push({ sql, messages });
  }

  received({ type, body }: Message): void {
    if (type === "C" || type === "E") {
      this.lastTag = type === "C" ? body.toString() : "ERROR";
      const last = this.transaction.at(-1);
      if (last && !READING_TAG.test(this.lastTag)) last.hasWritten = true;
    }
    if (type !== "Z") return;
    this.isWaiting = false;
    if (body.toString() !== "I") return;
    const committed = /^(ROLLBACK|ERROR)/.test(this.lastTag) ? [] : this.transaction;
    for (const command of committed.filter(({ sql }) => SETTING.test(sql))) {
      const key = Buffer.concat(command.messages.map((each) => each.body)).toString("latin1");
      this.settings.delete(key);
      this.settings.set(key, command);
    }
    this.transaction = [];
  }
}
