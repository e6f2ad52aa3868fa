import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath, pathToFileURL } from "node:url";
import { vi } from "vitest";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { COMMAND } from "./project.js";

const CAPABILITIES = {
  window: { workDoneProgress: true, showMessage: {}, showDocument: { support: true } },
  workspace: { applyEdit: true, workspaceEdit: { resourceOperations: ["create"] } },
};

export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

/** The editor's side of `mutsieve lsp`, on the protocol's own library. */
export class Editor {
  /** By path in the project, as are the next two. */
  diagnostics = {};
  /** The files that the server has had the editor make, and their unsaved text. */
  created = {};
  shown = [];
  messages = [];
  progress = [];

  constructor(project, args) {
    this.project = project;
    this.server = spawn(process.execPath, [COMMAND, "lsp", ...args], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const connection = createProtocolConnection(this.server.stdout, this.server.stdin);
    const pathOf = (uri) => fileURLToPath(uri).slice(project.root.length + 1);
    connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => {
      this.diagnostics[pathOf(uri)] = diagnostics;
    });
    connection.onNotification("window/showMessage", (each) => this.messages.push(each.message));
    connection.onNotification("$/progress", ({ token, value }) =>
      this.progress.push({ token, ...value }),
    );
    connection.onRequest("window/workDoneProgress/create", () => null);
    connection.onRequest("window/showMessageRequest", ({ actions }) => actions[0]);
    connection.onRequest("window/showDocument", ({ uri }) => {
      this.shown.push(pathOf(uri));
      return { success: true };
    });
    connection.onRequest("workspace/applyEdit", ({ edit }) => {
      for (const { textDocument, edits } of edit.documentChanges)
        if (edits) this.created[pathOf(textDocument.uri)] = edits[0].newText;
      return { applied: true };
    });
    connection.listen();
    this.connection = connection;
  }

  static async start(project, { args = [], capabilities = CAPABILITIES } = {}) {
    const editor = new Editor(project, args);
    const rootUri = pathToFileURL(project.root).href;
    await editor.connection.sendRequest("initialize", { processId: null, rootUri, capabilities });
    await editor.connection.sendNotification("initialized", {});
    return editor;
  }

  uri(path) {
    return pathToFileURL(this.project.path(path)).href;
  }

  open(path, text = this.project.read(path)) {
    const textDocument = { uri: this.uri(path), languageId: "python", version: 1, text };
    return this.connection.sendNotification("textDocument/didOpen", { textDocument });
  }

  type(path, text) {
    return this.tell("didChange", path, { contentChanges: [{ text }] });
  }

  save(path, text) {
    this.project.write({ [path]: Buffer.from(text) });
    return this.tell("didSave", path);
  }

  tell(method, path, more = {}) {
    const textDocument = { uri: this.uri(path) };
    return this.connection.sendNotification(`textDocument/${method}`, { textDocument, ...more });
  }

  ask(method, path, more = {}) {
    const textDocument = { uri: this.uri(path) };
    return this.connection.sendRequest(`textDocument/${method}`, { textDocument, ...more });
  }

  /** Lines count from 1 here, as they do for a user. */
  gapsOn(path, line) {
    return this.diagnostics[path]?.filter(({ range }) => range.start.line === line - 1);
  }

  async hover(path, line) {
    const hover = await this.ask("hover", path, { position: { line: line - 1, character: 0 } });
    return hover?.contents.value;
  }

  actions(path, line) {
    const start = { line: line - 1, character: 0 };
    const range = { start, end: start };
    return this.ask("codeAction", path, { range, context: { diagnostics: [] } });
  }

  execute(command) {
    return this.connection.sendRequest("workspace/executeCommand", command);
  }

  /** Does what starts a job, and waits for that job's end. */
  async finish(start) {
    const ends = () => this.progress.filter(({ kind }) => kind === "end").length;
    const before = ends();
    await start();
    await vi.waitUntil(() => ends() > before, { timeout: 120_000, interval: 50 });
  }

  async choose(path, line, title) {
    const action = (await this.actions(path, line)).find((each) => each.title.startsWith(title));
    await this.finish(() => this.execute(action.command));
  }

  /** Returns the server's exit code. */
  async close() {
    const exit = once(this.server, "exit");
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    const [code] = await exit;
    this.connection.dispose();
    return code;
  }
}
