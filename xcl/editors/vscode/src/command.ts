// Which command starts the server of a workspace folder.

import { existsSync } from "node:fs";
import { join } from "node:path";

/** What `myapp schema` has printed, for a folder whose program is not at hand. */
export const SCHEMA_FILE = "xcl.schema.json";

/** The words of a command line. Quotes keep spaces in a word; a backslash is plain text, as Windows paths need. */
function splitWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The program and its arguments, given the setting and the folder's path. */
export function serverCommand(setting: string, folder: string): [string, ...string[]] {
  const [program, ...rest] = splitWords(setting);
  if (program !== undefined) {
    return [program, ...rest];
  }
  return existsSync(join(folder, SCHEMA_FILE)) ? ["xcl", "lsp", "--schema", SCHEMA_FILE] : ["xcl", "lsp"];
}
