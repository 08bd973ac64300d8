// Starts `derive server`, and shows in the status bar how much of the document was checked.

const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = [
  ...["markdown", "quarto", "rmd", "mdx", "latex", "tex"],
  ...["restructuredtext", "html", "plaintext"],
];
const SUMMARY = "derive/summary";

const summaries = new Map();
let client, status, output;

const setting = (name) => vscode.workspace.getConfiguration("derive").get(name);

function program() {
  const within = process.platform === "win32" ? ".venv/Scripts/derive.exe" : ".venv/bin/derive";
  const folders = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
  const own = folders.map((folder) => path.join(folder.uri.fsPath, within)).find(fs.existsSync);
  return setting("path") || own || "derive";
}

function showStatus() {
  const { activeNotebookEditor, activeTextEditor } = vscode.window;
  const uri = activeNotebookEditor?.notebook.uri ?? activeTextEditor?.document.uri;
  const told = summaries.get(uri?.toString());
  const counts = Object.entries(told?.counts ?? {});
  if (!counts.length) return status.hide();
  const named = ([kind, count]) => `${count} ${kind === "held" ? "held back" : kind}`;
  status.text = `derive: ${counts.map(named).join(", ")}`;
  status.tooltip = told.summary;
  status.show();
}

async function start() {
  await deactivate();
  const command = program();
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    LANGUAGES.map((language) => ({ scheme, language })),
  );
  // The cells of a notebook are sent with it; this is for their hovers and fixes.
  documentSelector.push({ notebook: "jupyter-notebook", language: "markdown" });
  const middleware = {
    provideInlayHints: (document, range, token, next) =>
      setting("ticks") ? next(document, range, token) : [],
  };
  const options = { documentSelector, middleware, outputChannel: output };
  client = new LanguageClient("derive", { command, args: ["server"] }, options);
  client.registerFeature({
    fillClientCapabilities: (capabilities) => (capabilities.experimental = { [SUMMARY]: true }),
    initialize() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  });
  client.onNotification(SUMMARY, (told) => {
    summaries.set(told.uri, told);
    showStatus();
  });
  try {
    await client.start();
  } catch {
    const message = `Could not run "${command} server". Install derive, or set derive.path.`;
    vscode.window.showErrorMessage(message, "Open settings").then((chosen) => {
      if (chosen) vscode.commands.executeCommand("workbench.action.openSettings", "derive.path");
    });
  }
}

function activate(context) {
  status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right);
  status.command = "workbench.actions.view.problems";
  output = vscode.window.createOutputChannel("derive");
  context.subscriptions.push(
    status,
    output,
    vscode.commands.registerCommand("derive.restart", start),
    vscode.window.onDidChangeActiveTextEditor(showStatus),
    vscode.window.onDidChangeActiveNotebookEditor(showStatus),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("derive")) start();
    }),
  );
  return start();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
