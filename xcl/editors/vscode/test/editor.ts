// Tests the packaged extension in a real VS Code: code-server, driven in Chromium.
//
// `code-server` and `chromium` must be on the PATH. XCL_SERVER is the program that serves the shop example's types, and
// XCL_SCREENSHOT, if it is set, is where the manual's picture is written.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Page, chromium } from "playwright-core";

const CONFIGURATION = `# The shop.
variable "release" { default = "1.4" }

app "web" {
  image   = "shop/web:\${variable.release}"
  replcas = 3
}
`;

const home = mkdtempSync(join(tmpdir(), "xcl-vscode-"));
const directories = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
// An empty gallery keeps the editor from asking the network for extensions.
const environment = { ...process.env, HOME: home, EXTENSIONS_GALLERY: "{}" };

function write(path: string, contents: string | object): void {
  mkdirSync(join(home, path, ".."), { recursive: true });
  writeFileSync(join(home, path), typeof contents === "string" ? contents : JSON.stringify(contents));
}

function setCommand(command: string): void {
  write("shop/.vscode/settings.json", { "xcl.serverCommand": command, "xcl.dataFiles": ["data/*.toml"] });
}

/** The address that the editor has started to serve at. */
async function addressOf(editor: ChildProcess): Promise<string> {
  assert(editor.stdout);
  for await (const line of createInterface({ input: editor.stdout })) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (address !== undefined) {
      editor.stdout.resume();
      return address;
    }
  }
  throw new Error("code-server has ended");
}

async function see(page: Page, selector: string, text: string | RegExp): Promise<void> {
  await page.locator(selector).filter({ hasText: text }).first().waitFor();
}

async function open(page: Page, file: string): Promise<void> {
  await page.keyboard.press("Control+p");
  await page.locator(".quick-input-box input").fill(file);
  await see(page, ".quick-input-list .label-name", file);
  await page.keyboard.press("Enter");
  await see(page, ".tab.active", file);
}

async function goTo(page: Page, line: number, column: number): Promise<void> {
  await page.locator(".editor-instance .view-lines").click();
  await page.keyboard.press("Control+g");
  await page.locator(".quick-input-box input").fill(`:${line}:${column}`);
  await page.keyboard.press("Enter");
  await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  await see(page, ".statusbar", `Ln ${line}, Col ${column}`);
}

async function trustAndOpen(page: Page): Promise<void> {
  await page.getByRole("button", { name: /^No, I don't trust/ }).click();
  await open(page, "main.xcl");
  // The grammar gives a comment, a keyword, a string and a number their own colours.
  await page.waitForFunction(`new Set([...document.querySelectorAll(".view-line span span")].map((it) => it.className)).size > 4`);
  assert.equal(await page.locator(".squiggly-error").count(), 0, "a server has started in a workspace that is not trusted");
  await page.getByRole("button", { name: /^Restricted Mode/ }).first().click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await page.getByText("You trust this folder").waitFor();
  await page.getByRole("button", { name: /^Close (Modal|\()/ }).last().click();
}

async function fixCompleteAndRename(page: Page): Promise<void> {
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await page.keyboard.press("Control+Shift+m");
  await see(page, ".markers-panel", "unknown attribute `replcas`");
  await goTo(page, 6, 5);
  // Asking while the editor is still looking for fixes by itself would cancel both.
  await page.locator(".lightBulbWidget, .glyph-margin-widgets [class*=lightbulb]").first().waitFor();
  await page.keyboard.press("Control+.");
  await see(page, ".action-widget", "replicas");
  if (process.env.XCL_SCREENSHOT) {
    await page.screenshot({ path: process.env.XCL_SCREENSHOT });
  }
  await page.keyboard.press("Enter");
  await see(page, ".view-lines", /replicas\s=\s3/);

  await goTo(page, 2, 12);
  await page.keyboard.press("F2");
  await page.locator("input.rename-input:visible").fill("version");
  await page.keyboard.press("Enter");
  await see(page, ".view-lines", "${variable.version}");

  await goTo(page, 6, 15);
  await page.keyboard.press("Control+Enter");
  await see(page, ".statusbar", "Ln 7,");
  await page.keyboard.type("env");
  await page.keyboard.press("Control+Space");
  await see(page, ".suggest-widget", "environment");
  await page.keyboard.press("Escape");
}

async function dataFilesAndFailures(page: Page): Promise<void> {
  await open(page, "more.toml");
  await see(page, ".markers-panel", "imgae");
  setCommand("no-such-program lsp");
  await see(page, ".notification-toast", 'Cannot start "no-such-program"');
  setCommand("false");
  await see(page, ".notification-toast", '"false" has stopped');
}

async function main(): Promise<void> {
  write("shop/main.xcl", CONFIGURATION);
  write("shop/data/more.toml", '[app.api]\nimgae = "shop/api"\n');
  write("data/User/settings.json", {
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "security.workspace.trust.startupPrompt": "always",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  });
  setCommand(`"${process.env.XCL_SERVER}" lsp`);
  execFileSync("code-server", [...directories, "--install-extension", "out/xcl-config.vsix"], { env: environment });
  const options = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const editor = spawn("code-server", [...directories, ...options], { env: environment, detached: true });
  try {
    const address = await addressOf(editor);
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath });
    const page = await browser.newPage({ viewport: { width: 960, height: 540 } });
    page.setDefaultTimeout(60_000);
    try {
      await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
      await page.goto(`${address}/?folder=${encodeURIComponent(join(home, "shop"))}`);
      for (const step of [trustAndOpen, fixCompleteAndRename, dataFilesAndFailures]) {
        await step(page);
        console.log(`ok: ${step.name}`);
      }
    } catch (failure) {
      await page.screenshot({ path: "out/failure.png" });
      throw failure;
    } finally {
      await browser.close();
    }
  } finally {
    // It leads a process group of its own, which holds the extension's host and the server too.
    if (editor.pid !== undefined) {
      process.kill(-editor.pid);
    }
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

void main();
