// Starts a server for each trusted workspace folder, once a file of its configuration is open.

import * as vscode from "vscode";
import { isServed, LANGUAGE_FILES } from "./files";
import { RESTART, Server } from "./server";

/** By the URI of the folder. */
const servers = new Map<string, Server>();
let log: vscode.LogOutputChannel | undefined;

function serve(document: vscode.TextDocument): void {
  const folder = vscode.workspace.getWorkspaceFolder(document.uri);
  if (vscode.workspace.isTrusted && folder && !servers.has(folder.uri.toString()) && isServed(document, folder)) {
    log ??= vscode.window.createOutputChannel("xcl", { log: true });
    const server: Server = new Server(folder, log, () => void restart((other) => other === server));
    servers.set(folder.uri.toString(), server);
    void server.start();
  }
}

async function stop(isMeant: (server: Server) => boolean): Promise<void> {
  const meant = [...servers.values()].filter(isMeant);
  meant.forEach((server) => servers.delete(server.folder.uri.toString()));
  await Promise.all(meant.map((server) => server.stop()));
}

async function restart(isMeant: (server: Server) => boolean): Promise<void> {
  await stop(isMeant);
  vscode.workspace.textDocuments.forEach(serve);
}

function restartAll(): Promise<void> {
  return restart(() => true);
}

const formatter: vscode.DocumentFormattingEditProvider = {
  provideDocumentFormattingEdits(document, options) {
    const folder = vscode.workspace.getWorkspaceFolder(document.uri);
    return folder && servers.get(folder.uri.toString())?.format(document, options);
  },
};

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.commands.registerCommand(RESTART, restartAll),
    vscode.languages.registerDocumentFormattingEditProvider({ scheme: "file", pattern: LANGUAGE_FILES }, formatter),
    vscode.workspace.onDidOpenTextDocument(serve),
    vscode.workspace.onDidGrantWorkspaceTrust(restartAll),
    vscode.workspace.onDidChangeWorkspaceFolders(restartAll),
    vscode.workspace.onDidChangeConfiguration((change) => restart((server) => change.affectsConfiguration("xcl", server.folder))),
    { dispose: () => log?.dispose() },
  );
  vscode.workspace.textDocuments.forEach(serve);
}

export function deactivate(): Promise<void> {
  return stop(() => true);
}
