// Which files the server of a workspace folder is told of.

import * as vscode from "vscode";

/** By their names, since another extension may own their language. */
export const LANGUAGE_FILES = "**/*.{xcl,vars}";

export function patternsOf(folder: vscode.WorkspaceFolder): string[] {
  const setting = vscode.workspace.getConfiguration("xcl", folder).get<unknown>("dataFiles");
  const patterns = [setting].flat().filter((pattern) => typeof pattern === "string");
  return [LANGUAGE_FILES, ...patterns.map((pattern) => pattern.replace(/^\.\//, ""))];
}

/** A file in nested folders belongs to the innermost. */
export function belongsTo(file: vscode.Uri, folder: vscode.WorkspaceFolder): boolean {
  return vscode.workspace.getWorkspaceFolder(file)?.uri.toString() === folder.uri.toString();
}

export function isServed(document: vscode.TextDocument, folder: vscode.WorkspaceFolder): boolean {
  const matches = (pattern: string): boolean =>
    vscode.languages.match({ scheme: "file", pattern: new vscode.RelativePattern(folder, pattern) }, document) > 0;
  return belongsTo(document.uri, folder) && patternsOf(folder).some(matches);
}
