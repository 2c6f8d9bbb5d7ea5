// Which command starts the server of a workspace folder.

import { existsSync, type Stats, statSync, unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";

/** What `myapp schema` has printed, for a folder whose program is not at hand. */
export const SCHEMA_FILE = "xcl.schema.json";

/** The words of a command line. Quotes keep spaces in a word; a backslash is plain text, as Windows paths need. */
export function splitWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** `myapp schema > xcl.schema.json` leaves the file empty while the program is being built. */
export function hasSchema(folder: string): boolean {
  const file = join(folder, SCHEMA_FILE);
  return existsSync(file) && statSync(file).size > 0;
}

/** Calls back when a folder's schema file changes, until the result is called. The editor's own watcher starts late. */
export function watchSchema(folder: string, onChange: () => void): () => void {
  const file = join(folder, SCHEMA_FILE);
  const listener = (now: Stats, before: Stats): void => {
    if (now.mtimeMs !== before.mtimeMs || now.size !== before.size) {
      onChange();
    }
  };
  watchFile(file, { interval: 1000, persistent: false }, listener);
  return () => unwatchFile(file, listener);
}

/** The program and its arguments for a folder that names none. */
export function defaultCommand(folder: string): string[] {
  return hasSchema(folder) ? ["xcl", "lsp", "--schema", SCHEMA_FILE] : ["xcl", "lsp"];
}
