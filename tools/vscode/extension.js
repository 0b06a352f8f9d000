// Starts `bt lsp` for .bt files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("bt").get("path", "bt");
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.bt");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "bt" }));
  const client = new LanguageClient(
    "bt",
    { command, args: ["lsp"] },
    { documentSelector, synchronize: { fileEvents } },
  );
  context.subscriptions.push(fileEvents, client);
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install bt, or set bt.path.`);
  }
};
