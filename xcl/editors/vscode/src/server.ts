// The language server of one workspace folder.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as vscode from "vscode";
import { Client } from "./client";
import { defaultCommand, hasSchema, SCHEMA_FILE, splitWords, watchSchema } from "./command";

export const RESTART = "xcl-config.restart";

const SET_COMMAND = `set xcl.serverCommand to your program's command, such as "myapp lsp"`;
const OPEN_SETTING = {
  title: "Open the setting",
  run: () => vscode.commands.executeCommand("workbench.action.openSettings", "xcl.serverCommand"),
};

export class Server {
  private client: Client | undefined;
  private process: ChildProcess | undefined;
  /** It has been stopped, or its end has been reported. */
  private hasEnded = false;
  /** The words of the setting. */
  private readonly command: string[];
  private readonly stopWatching: (() => void) | undefined;

  constructor(
    readonly folder: vscode.WorkspaceFolder,
    private readonly log: vscode.LogOutputChannel,
    onNewSchema: () => void,
  ) {
    this.command = splitWords(String(vscode.workspace.getConfiguration("xcl", folder).get("serverCommand") ?? ""));
    this.stopWatching = this.isDefault ? watchSchema(folder.uri.fsPath, onNewSchema) : undefined;
  }

  private get isDefault(): boolean {
    return this.command.length === 0;
  }

  async start(): Promise<void> {
    const { name, uri } = this.folder;
    const [program = "", ...rest] = this.isDefault ? defaultCommand(uri.fsPath) : this.command;
    const stopped = `The xcl server "${[program, ...rest].join(" ")}" has stopped in ${name}. Its log says why; mend that, and restart it.`;
    try {
      this.process = spawn(program, rest, { cwd: uri.fsPath, windowsHide: true });
      await once(this.process, "spawn");
    } catch (error) {
      this.log.error(String(error));
      return this.report(`Cannot start "${program}" in ${name}. Install it, or ${SET_COMMAND}.`);
    }
    if (this.hasEnded) {
      return;
    }
    this.process.on("exit", (status, signal) => {
      this.log.info(`"${program}" has ended in ${name} with ${signal ?? `status ${status}`}.`);
      void this.report(stopped);
    });
    this.client = new Client(this.process, this.folder, this.log);
    await this.client.start().then(
      () => this.warnOfMissingTypes(),
      () => this.report(stopped),
    );
  }

  async stop(): Promise<void> {
    this.hasEnded = true;
    this.stopWatching?.();
    // A server that has died, or is still being built, does not answer.
    await this.client?.dispose().catch(() => undefined);
    this.process?.kill();
  }

  async format(document: vscode.TextDocument, options: vscode.FormattingOptions): Promise<vscode.TextEdit[] | undefined> {
    return this.client?.isRunning() ? this.client.format(document, options) : undefined;
  }

  private async warnOfMissingTypes(): Promise<void> {
    if (this.isDefault && !hasSchema(this.folder.uri.fsPath)) {
      const message = `xcl knows no types in ${this.folder.name}. Run "myapp schema > ${SCHEMA_FILE}" there, or ${SET_COMMAND}.`;
      await (await vscode.window.showWarningMessage(message, OPEN_SETTING))?.run();
    }
  }

  /** Says once why there is no server, and offers what may help. */
  private async report(message: string): Promise<void> {
    if (this.hasEnded) {
      return;
    }
    this.hasEnded = true;
    const actions = [
      { title: "Show the log", run: () => this.log.show() },
      OPEN_SETTING,
      { title: "Restart", run: () => vscode.commands.executeCommand(RESTART) },
    ];
    await (await vscode.window.showErrorMessage(message, ...actions))?.run();
  }
}
