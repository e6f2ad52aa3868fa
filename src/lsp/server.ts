import { once } from "node:events";
import {
  CodeActionKind,
  CodeLensRefreshRequest,
  createConnection,
  MessageType,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from "vscode-languageserver/node";
import { errorMessage } from "../model/errors.js";
import { VERSION } from "../model/version.js";
import { findRoot } from "../project/root.js";
import { COMMANDS, Commands, type ServerOptions } from "./commands.js";
import { Documents } from "./documents.js";
import { diagnosticOf, hoverAt } from "./gaps.js";
import { Jobs, say } from "./jobs.js";
import { actionsIn, lensesOf } from "./offers.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Full, save: true },
  hoverProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.Source] },
  executeCommandProvider: { commands: COMMANDS.map((name) => `mutsieve.${name}`) },
};

/** Serves the Language Server Protocol on stdio, until the editor leaves or `signal` fires. */
export async function serve(options: ServerOptions, signal?: AbortSignal): Promise<void> {
  const onlyRoot = options.project === undefined ? undefined : findRoot(options.project);
  const connection = createConnection(process.stdin, process.stdout);
  const jobs = new Jobs(connection);
  const documents = new Documents(onlyRoot, {
    onChange: (uri, view) =>
      void connection.sendDiagnostics({ uri, diagnostics: view?.gaps.map(diagnosticOf) ?? [] }),
    onRead() {
      // An editor that fails to refresh only keeps its old lenses until the next edit.
      if (commands.capabilities.workspace?.codeLens?.refreshSupport)
        connection.sendRequest(CodeLensRefreshRequest.type).catch(() => {});
    },
    onProblem: (message) => say(connection, MessageType.Warning, message),
  });
  const commands: Commands = new Commands(connection, documents, jobs, options);

  connection.onInitialize(({ capabilities }) => {
    commands.capabilities = capabilities;
    return { capabilities: CAPABILITIES, serverInfo: { name: "mutsieve", version: VERSION } };
  });
  connection.onShutdown(() => jobs.cancelAll());

  connection.onDidOpenTextDocument(({ textDocument: { uri, text } }) => documents.open(uri, text));
  connection.onDidChangeTextDocument(({ textDocument, contentChanges }) => {
    for (const { text } of contentChanges.slice(-1)) documents.edit(textDocument.uri, text);
  });
  connection.onDidCloseTextDocument(({ textDocument }) => documents.close(textDocument.uri));
  connection.onDidSaveTextDocument(async ({ textDocument }) => {
    const place = documents.saved(textDocument.uri);
    if (place) await commands.saved(place.root, place.path);
  });

  connection.onHover(async ({ textDocument, position }) => {
    const view = await documents.source(textDocument.uri);
    return view && hoverAt(view, position);
  });
  connection.onCodeLens(async ({ textDocument }) => {
    const view = await documents.source(textDocument.uri);
    return view ? lensesOf(view) : [];
  });
  connection.onCodeAction(async ({ textDocument, range, context: { only } }) => {
    const view = await documents.source(textDocument.uri);
    const canAsk = commands.capabilities.window?.showMessage !== undefined;
    const actions = view ? actionsIn(view, range, { canAsk, isBusy: jobs.isBusy }) : [];
    return actions.filter(({ kind = "" }) => only?.includes(kind) ?? true);
  });
  connection.onExecuteCommand(({ command, arguments: given }) =>
    commands
      .execute(command, given?.[0])
      .catch((error: unknown) => say(connection, MessageType.Error, errorMessage(error))),
  );

  connection.listen();
  await once(signal ?? new EventTarget(), "abort");
  await jobs.cancelAll();
  // The library ends the process when its input closes.
  process.stdin.destroy();
}
