import { digest } from "../model/digest.js";
import { addressOf, type Target } from "./connection.js";
import { CopyError, Server } from "./server.js";

/** The PostgreSQL servers that the tests of one operation connect to. */
export class Servers {
  /** By address, those where the tests need more than a copy, and why. */
  readonly uncopied = new Map<string, CopyError>();
  private readonly direct = new Set<string>();
  private readonly byLogin = new Map<string, Promise<Server>>();
  private readonly opened: Server[] = [];

  constructor(private readonly isDisposable: (address: string) => boolean) {}

  /** Stands for what the tests' databases held before them. Absent if that was nothing. */
  get contents(): string | undefined {
    const all = this.opened.flatMap(({ contents }) => [...contents].map((each) => digest(each)));
    return all.length > 0 ? digest(all.sort()) : undefined;
  }

  /** Absent if the tests are to use the server's own databases. */
  async serverFor(target: Target, database: string): Promise<Server | undefined> {
    if (this.direct.has(addressOf(target))) return undefined;
    const login = JSON.stringify(target);
    const known = this.byLogin.get(login);
    // The tests may have started the server later, or started it again.
    const opening = Promise.resolve(known?.catch(() => undefined)).then((server) =>
      server && !server.isLost ? server : this.open(target, database),
    );
    this.byLogin.set(login, opening);
    return opening;
  }

  private async open(target: Target, database: string): Promise<Server> {
    const server = await Server.open(target, database);
    const same = this.opened.find(({ id, isLost }) => id === server.id && !isLost);
    if (same) await server.close();
    else this.opened.push(server);
    return same ?? server;
  }

  /** Notes that a copy will not do. True if the tests may use the server itself. */
  needsItself(target: Target, reason: CopyError): boolean {
    const address = addressOf(target);
    this.uncopied.set(address, this.uncopied.get(address) ?? reason);
    return this.isDisposable(address);
  }

  /** Sends the tests to the disposable servers themselves. False if that changes nothing. */
  stopCopying(targets = this.opened.map(({ target }) => target)): boolean {
    const { size } = this.direct;
    const reason = new CopyError("The tests fail on a copy of their database.", "");
    for (const target of targets.filter((each) => this.isDisposable(addressOf(each)))) {
      this.needsItself(target, reason);
      this.direct.add(addressOf(target));
    }
    return this.direct.size > size;
  }

  get areUsed(): boolean {
    return this.opened.length > 0;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.byLogin.values());
    await Promise.all(this.opened.map((server) => server.close()));
  }
}
