import { type Connection, MessageType, ShowMessageNotification } from "vscode-languageserver";
import type { Context } from "../model/context.js";
import { errorMessage } from "../model/errors.js";

/** A run reports each mutant, and some editors redraw for each report. */
const REPORT_MS = 100;

/** The library's own `showErrorMessage` is a request, which Neovim turns into a prompt. */
export function say(connection: Connection, type: MessageType, message: string): void {
  void connection.sendNotification(ShowMessageNotification.type, { type, message });
}

/** Work that the editor shows as progress, and can cancel. It outlasts the request that began it. */
export class Jobs {
  private readonly running = new Map<AbortController, Promise<void>>();

  constructor(private readonly connection: Connection) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** What `work` returns or throws is shown to the user. Returns what cancels it. */
  start(title: string, work: (context: Context) => Promise<string | undefined>): AbortController {
    const controller = new AbortController();
    const done = this.perform(title, work, controller)
      // Helix clears its status line when progress ends, so messages come after that.
      .then((outcome) => {
        if (outcome) say(this.connection, MessageType.Info, outcome);
      })
      .catch((error: unknown) => {
        if (!controller.signal.aborted)
          say(this.connection, MessageType.Error, errorMessage(error));
      })
      .finally(() => this.running.delete(controller));
    this.running.set(controller, done);
    return controller;
  }

  async cancelAll(): Promise<void> {
    for (const controller of this.running.keys()) controller.abort();
    await Promise.all(this.running.values());
  }

  private async perform(
    title: string,
    work: (context: Context) => Promise<string | undefined>,
    controller: AbortController,
  ): Promise<string | undefined> {
    const progress = await this.connection.window.createWorkDoneProgress();
    progress.token.onCancellationRequested(() => controller.abort());
    progress.begin(title, 0, undefined, true);
    let last = { stage: "", at: 0 };
    try {
      return await work({
        signal: controller.signal,
        onNotice: (notice) => say(this.connection, MessageType.Info, notice),
        onProgress({ stage, done = 0, total }) {
          if (stage === last.stage && performance.now() < last.at + REPORT_MS) return;
          last = { stage, at: performance.now() };
          if (total) progress.report((100 * done) / total, `${stage}: ${done} of ${total}`);
          else progress.report(stage);
        },
      });
    } finally {
      progress.done();
    }
  }
}
