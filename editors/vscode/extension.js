const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

/** The protocol has no way to ask for text, so the reason for an acceptance is asked for here. */
async function executeCommand(command, args, next) {
  if (command !== "mutsieve.accept") return next(command, args);
  const reason = await window.showInputBox({ prompt: "Why is no test worth writing?" });
  return reason === undefined ? undefined : next(command, [{ ...args[0], reason }]);
}

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("mutsieve").get("command");
  const documentSelector = [{ scheme: "file", language: "python" }];
  const options = { documentSelector, middleware: { executeCommand } };
  client = new LanguageClient("mutsieve", { command, args }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
