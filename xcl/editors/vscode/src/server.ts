// The language server of one workspace folder.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import { serverCommand } from "./command";

export const RESTART = "xcl-config.restart";

/** The patterns of the files that a folder's server is told of. Another extension may own their language. */
function patternsOf(folder: vscode.WorkspaceFolder): string[] {
  return ["**/*.{xcl,vars}", ...vscode.workspace.getConfiguration("xcl", folder).get<string[]>("dataFiles", [])];
}

export function isServed(document: vscode.TextDocument, folder: vscode.WorkspaceFolder): boolean {
  const matches = (pattern: string): boolean =>
    vscode.languages.match({ scheme: "file", pattern: new vscode.RelativePattern(folder, pattern) }, document) > 0;
  return patternsOf(folder).some(matches);
}

/** A client that shows no errors of its own, since the server's one message says what to do. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private client: LanguageClient | undefined;
  private process: ChildProcess | undefined;
  /** It has been stopped, or its end has been reported. */
  private hasEnded = false;

  constructor(
    private readonly folder: vscode.WorkspaceFolder,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async start(): Promise<void> {
    const setting = vscode.workspace.getConfiguration("xcl", this.folder).get<string>("serverCommand", "");
    const [program, ...rest] = serverCommand(setting, this.folder.uri.fsPath);
    const stopped = `The xcl server "${[program, ...rest].join(" ")}" has stopped. Its log says why; mend that, and restart it.`;
    try {
      this.process = spawn(program, rest, { cwd: this.folder.uri.fsPath, windowsHide: true });
      await once(this.process, "spawn");
    } catch (error) {
      this.log.error(String(error));
      return this.report(`Cannot start "${program}". Install it, or set xcl.serverCommand to your program's command, such as "myapp lsp".`);
    }
    if (this.hasEnded) {
      return;
    }
    this.process.on("exit", () => void this.report(stopped));
    this.client = this.connect(this.process);
    await this.client.start().catch(() => this.report(stopped));
  }

  async stop(): Promise<void> {
    this.hasEnded = true;
    // A server that has died, or is still being built, does not answer.
    await this.client?.dispose().catch(() => undefined);
    this.process?.kill();
  }

  private connect(process: ChildProcess): LanguageClient {
    const baseUri = this.folder.uri.toString();
    return new QuietClient("xcl-config", "xcl", () => Promise.resolve(process), {
      workspaceFolder: this.folder,
      documentSelector: patternsOf(this.folder).map((pattern) => ({ scheme: "file", pattern: { baseUri, pattern } })),
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
  }

  /** Says once why there is no server, and offers what may help. */
  private async report(message: string): Promise<void> {
    if (this.hasEnded) {
      return;
    }
    this.hasEnded = true;
    const actions = [
      { title: "Show the log", run: () => this.log.show() },
      { title: "Open the setting", run: () => vscode.commands.executeCommand("workbench.action.openSettings", "xcl.serverCommand") },
      { title: "Restart", run: () => vscode.commands.executeCommand(RESTART) },
    ];
    await (await vscode.window.showErrorMessage(message, ...actions))?.run();
  }
}
