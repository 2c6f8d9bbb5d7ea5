// Tests the packaged extension in a real VS Code.
//
// XCL_SERVER is the program that serves the shop example's types, and XCL_STANDALONE is the `xcl` binary.
// XCL_SCREENSHOT, if it is set, is where the manual's picture is written.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { answer, goTo, home, open, rename, runCommand, runEditor, see, seeFix, seeNo, write } from "./driver";

const { XCL_SERVER = "", XCL_STANDALONE = "", XCL_SCREENSHOT } = process.env;
const PROBLEMS = ".markers-panel";
const TEXT = ".editor-instance .view-lines";

const CONFIGURATION = `# The shop.
variable "release" { default = "1.4" }

app "web" {
  image   = "shop/web:\${variable.release}"
  replcas = 3
}
`;

/** Puts a program on the editor's PATH, where it notes each of its starts. */
function install(name: string, program: string): void {
  write(`bin/${name}`, `#!/bin/sh\necho "$$ \${PWD##*/}" >>"${home}/starts"\nexec "${program}" "$@"\n`, 0o755);
}

function starts(): { pid: number; folder: string | undefined }[] {
  const lines = readFileSync(join(home, "starts"), "utf8").split("\n").filter(Boolean);
  return lines.map((line) => line.split(" ")).map(([pid, folder]) => ({ pid: Number(pid), folder }));
}

function setShop(settings: object): void {
  write("shop/.vscode/settings.json", { "xcl.serverCommand": "shop lsp", "xcl.dataFiles": ["./data/*"], ...settings });
}

/** Stands in for Jumppad's extension, with its names. */
function installRival(): void {
  const languages = [{ id: "xcl", aliases: ["XCL"], extensions: [".xcl"] }];
  const grammars = [{ language: "xcl", scopeName: "source.xcl", path: "grammar.json" }];
  const manifest = { name: "vscode-xcl", publisher: "jumppad-labs", version: "0.1.0", engines: { vscode: "^1.75.0" } };
  write("extensions/jumppad-labs.vscode-xcl-0.1.0/package.json", { ...manifest, contributes: { languages, grammars } });
  write("extensions/jumppad-labs.vscode-xcl-0.1.0/grammar.json", { scopeName: "source.xcl", patterns: [] });
}

async function startsNothingUntilTrusted(page: Page): Promise<void> {
  await page.goto(`/?folder=${encodeURIComponent(join(home, "shop"))}`);
  await page.getByRole("button", { name: /^No, I don't trust/ }).click();
  await open(page, "main.xcl");
  // The grammar gives a comment, a keyword, a string and a number their own colours.
  await page.waitForFunction(`new Set([...document.querySelectorAll(".view-line span span")].map((it) => it.className)).size > 4`);
  await runCommand(page, "xcl: Restart the server");
  await page.getByRole("button", { name: /^Restricted Mode/ }).first().click();
  const trust = page.getByRole("button", { name: /^Trust\b/ }).first();
  await trust.hover();
  assert.deepEqual(starts(), []);
  await trust.click();
  await page.getByText("You trust this folder").waitFor();
  await page.getByRole("button", { name: /^Close (Modal|\()/ }).last().click();
}

async function fixesCompletesAndRenames(page: Page): Promise<void> {
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await page.keyboard.press("Control+Shift+m");
  await see(page, PROBLEMS, "unknown attribute `replcas`");
  await goTo(page, 6, 5);
  await seeFix(page, "replicas");
  if (XCL_SCREENSHOT) {
    await page.screenshot({ path: XCL_SCREENSHOT });
  }
  await page.keyboard.press("Enter");
  await see(page, TEXT, /replicas\s=\s3/);

  await goTo(page, 2, 12);
  await rename(page, "version");
  await see(page, TEXT, "${variable.version}");

  await goTo(page, 6, 15);
  await page.keyboard.press("Control+Enter");
  await see(page, ".statusbar", "Ln 7,");
  await page.keyboard.type("env");
  await page.keyboard.press("Control+Space");
  await see(page, ".suggest-widget", "environment");
  await page.keyboard.press("Escape");
}

async function servesFilesOfTheRivalsLanguage(page: Page): Promise<void> {
  setShop({ "files.associations": { "*.xcl": "xcl" } });
  await see(page, ".statusbar-item", /^\s*XCL\s*$/);
  await page.keyboard.type("ironmnt = {}");
  await see(page, PROBLEMS, "unknown attribute `environmnt`");
  await runCommand(page, "File: Revert File");
  await runCommand(page, "View: Close All Editors");
}

async function servesDataFiles(page: Page): Promise<void> {
  await open(page, "more.toml");
  await see(page, PROBLEMS, "replcias");
  await goTo(page, 2, 2);
  await runCommand(page, "Show or Focus Hover");
  await see(page, ".monaco-hover", "The container image to run.");
  await goTo(page, 4, 2);
  await seeFix(page, "replicas");
  await page.keyboard.press("Enter");
  await seeNo(page, PROBLEMS, "replcias");
  await goTo(page, 3, 14);
  await page.keyboard.press("F12");
  await see(page, ".statusbar", "Ln 5,");

  await open(page, "more.yaml");
  await see(page, PROBLEMS, "imgae");
  await open(page, "more.json");
  await see(page, PROBLEMS, "iamge");
  // JSON keeps its own formatter.
  await runCommand(page, "Format Document");
  await see(page, TEXT, /"iamge":\s"i"/);
}

async function saysWhatToDoWithoutAServer(page: Page): Promise<void> {
  const running = starts().at(-1);
  assert(running);
  process.kill(running.pid);
  await seeNo(page, PROBLEMS, "iamge");
  await answer(page, '"shop lsp" has stopped in shop', "Restart");
  await see(page, PROBLEMS, "iamge");
  setShop({ "xcl.serverCommand": "no-such-program lsp" });
  await answer(page, /Cannot start "no-such-program".*set xcl\.serverCommand/);
  setShop({ "xcl.serverCommand": "shop lps" });
  await answer(page, '"shop lps" has stopped', "Show the log");
  await page.locator(".panel input[placeholder^=Filter]:visible").fill("lps");
  await see(page, ".output-view", /subcommand.*lps/);
  await runCommand(page, "File: Save All Files");
}

/** The workspace's folders lie in the one that is trusted. `outer` names the program, and `inner` names none. */
async function usesTheSchemaFileByDefault(page: Page): Promise<void> {
  write("starts", "");
  await page.goto(`/?workspace=${encodeURIComponent(join(home, "shop/all.code-workspace"))}`);
  await see(page, ".explorer-folders-view", "nested.xcl");
  await open(page, "nested.xcl");
  await answer(page, /knows no types in inner.*xcl\.schema\.json/);
  await page.keyboard.press("Control+Shift+m");
  await see(page, PROBLEMS, "unknown block type");
  write("shop/outer/inner/xcl.schema.json", execFileSync(XCL_SERVER, ["schema"], { encoding: "utf8" }));
  await see(page, PROBLEMS, "unknown attribute `replcas`");
}

async function givesEachFileOneServer(page: Page): Promise<void> {
  await open(page, "outer.xcl");
  await see(page, PROBLEMS, "unknown attribute `imgae`");
  assert.deepEqual([...new Set(starts().map((start) => start.folder))], ["inner", "outer"]);
  assert.equal(await page.locator(`${PROBLEMS} .monaco-list-row`).filter({ hasText: "attribute `replcas`" }).count(), 1);
  await open(page, "nested.xcl");
  await runCommand(page, "Format Document");
  await see(page, TEXT, /image\s{3}=/);
}

async function renamesNothingInTextThatItHasNotSeen(page: Page): Promise<void> {
  await open(page, "module.xcl");
  await goTo(page, 1, 1);
  await page.keyboard.press("Enter");
  await open(page, "outer.xcl");
  await goTo(page, 3, 40);
  await rename(page, "address");
  await see(page, "body", "module.xcl first, since the rename changes it too");
}

write("data/User/settings.json", {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "always",
  "workbench.editor.enablePreview": false,
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
});
write("starts", "");
install("shop", XCL_SERVER);
install("xcl", XCL_STANDALONE);
installRival();

setShop({});
write("shop/main.xcl", CONFIGURATION);
write("shop/data/more.toml", '[app.api]\nimage = "i"\ndatabase = "main"\nreplcias = 1\n[database.postgres.main]\nhost = "h"\npassword = "p"\n');
write("shop/data/more.yaml", "app:\n  api:\n    imgae: i\n");
write("shop/data/more.json", '{"app":{"api":{"iamge":"i"}}}');

write("shop/all.code-workspace", { folders: [{ path: "outer/inner" }, { path: "outer" }] });
write("shop/outer/.vscode/settings.json", { "xcl.serverCommand": "shop lsp" });
write("shop/outer/outer.xcl", 'app "a" { imgae = "i" }\nmodule "lib" { source = "./inner/lib" }\noutput "o" { value = module.lib.output.url }\n');
write("shop/outer/inner/nested.xcl", 'app "b" {\n  image = "i"\n  replcas = 1\n}\n');
write("shop/outer/inner/lib/module.xcl", 'output "url" { value = "u" }\n');

void runEditor([
  startsNothingUntilTrusted,
  fixesCompletesAndRenames,
  servesFilesOfTheRivalsLanguage,
  servesDataFiles,
  saysWhatToDoWithoutAServer,
  usesTheSchemaFileByDefault,
  givesEachFileOneServer,
  renamesNothingInTextThatItHasNotSeen,
]);
