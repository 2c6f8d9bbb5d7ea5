// The connection to the server of one workspace folder.

import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { belongsTo, isServed, patternsOf } from "./files";

/** Whether a message is about a file of another folder. A selector cannot leave out a folder that is nested in its own. */
function isForeign(params: unknown, folder: vscode.WorkspaceFolder): boolean {
  const uri = (params as { textDocument?: lsp.TextDocumentIdentifier } | undefined)?.textDocument?.uri;
  return uri !== undefined && !belongsTo(vscode.Uri.parse(uri), folder);
}

/** The server knows a file that it does not serve only as it is saved, so its edits would miss their places. */
function refuseUnsaved(edit: vscode.WorkspaceEdit, folder: vscode.WorkspaceFolder): void {
  const unknown = vscode.workspace.textDocuments.filter((document) => document.isDirty && !isServed(document, folder));
  const edited = unknown.find((document) => edit.has(document.uri));
  if (edited) {
    throw new Error(`Save ${vscode.workspace.asRelativePath(edited.uri)} first, since the rename changes it too.`);
  }
}

function middleware(folder: vscode.WorkspaceFolder): lsp.Middleware {
  return {
    sendNotification: (type, next, params) => (isForeign(params, folder) ? Promise.resolve() : next(type, params)),
    // Each request about a file may be answered with null.
    sendRequest: (type, params, token, next) => (isForeign(params, folder) ? Promise.resolve(null as never) : next(type, params, token)),
    async provideRenameEdits(document, position, name, token, next) {
      const edit = await next(document, position, name, token);
      if (edit) {
        refuseUnsaved(edit, folder);
      }
      return edit;
    },
  };
}

export class Client extends lsp.LanguageClient {
  constructor(process: ChildProcess, folder: vscode.WorkspaceFolder, log: vscode.LogOutputChannel) {
    const baseUri = folder.uri.toString();
    super("xcl-config", "xcl", () => Promise.resolve(process), {
      workspaceFolder: folder,
      documentSelector: patternsOf(folder).map((pattern) => ({ scheme: "file", pattern: { baseUri, pattern } })),
      middleware: middleware(folder),
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true }),
      },
    });
  }

  /** Shows no errors of its own, since the server's one message says what to do. Stack traces would bury its log. */
  override error(message: string, data?: unknown): void {
    super.error(message, data instanceof Error ? data.message : data, false);
  }

  /** Offers no formatter. It would compete with the one for JSON or YAML, and with that of a nested folder. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    if (!("registrationType" in feature) || feature.registrationType.method !== lsp.DocumentFormattingRequest.method) {
      super.registerFeature(feature);
    }
  }

  async format(document: vscode.TextDocument, options: vscode.FormattingOptions): Promise<vscode.TextEdit[] | undefined> {
    const params = {
      textDocument: this.code2ProtocolConverter.asTextDocumentIdentifier(document),
      options: this.code2ProtocolConverter.asFormattingOptions(options, {}),
    };
    return this.protocol2CodeConverter.asTextEdits(await this.sendRequest(lsp.DocumentFormattingRequest.type, params));
  }
}
