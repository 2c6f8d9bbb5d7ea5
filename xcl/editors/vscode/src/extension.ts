// Starts a server for each trusted workspace folder, once a file of its configuration is open.

import * as vscode from "vscode";
import { SCHEMA_FILE } from "./command";
import { isServed, RESTART, Server } from "./server";

/** By the URI of the folder. */
const servers = new Map<string, Server>();

async function stopServers(): Promise<void> {
  const running = [...servers.values()];
  servers.clear();
  await Promise.all(running.map((server) => server.stop()));
}

export function activate(context: vscode.ExtensionContext): void {
  let log: vscode.LogOutputChannel | undefined;
  const serve = (document: vscode.TextDocument): void => {
    const folder = vscode.workspace.getWorkspaceFolder(document.uri);
    if (vscode.workspace.isTrusted && folder && !servers.has(folder.uri.toString()) && isServed(document, folder)) {
      log ??= vscode.window.createOutputChannel("xcl", { log: true });
      const server = new Server(folder, log);
      servers.set(folder.uri.toString(), server);
      void server.start();
    }
  };
  const restart = async (): Promise<void> => {
    await stopServers();
    vscode.workspace.textDocuments.forEach(serve);
  };
  const schemas = vscode.workspace.createFileSystemWatcher(`**/${SCHEMA_FILE}`);
  context.subscriptions.push(
    schemas,
    schemas.onDidCreate(restart),
    schemas.onDidChange(restart),
    vscode.commands.registerCommand(RESTART, restart),
    vscode.workspace.onDidOpenTextDocument(serve),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("xcl") && restart()),
    { dispose: () => log?.dispose() },
  );
  vscode.workspace.textDocuments.forEach(serve);
}

export function deactivate(): Promise<void> {
  return stopServers();
}
