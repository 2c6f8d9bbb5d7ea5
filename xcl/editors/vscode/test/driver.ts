// Runs a real VS Code with the packaged extension: code-server, driven in Chromium. Both must be on the PATH.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Page, chromium } from "playwright-core";

/** Holds the editor's own files and the workspaces. Its `bin` is on the editor's PATH. */
export const home = mkdtempSync(join(tmpdir(), "xcl-vscode-"));
const directories = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
// An empty gallery keeps the editor from asking the network for extensions.
const env = { ...process.env, HOME: home, SHELL: "/bin/sh", EXTENSIONS_GALLERY: "{}" };

export function write(path: string, contents: string | object, mode = 0o644): void {
  mkdirSync(join(home, path, ".."), { recursive: true });
  writeFileSync(join(home, path), typeof contents === "string" ? contents : JSON.stringify(contents), { mode });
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

type Step = (page: Page) => Promise<void>;

async function drive(baseURL: string, steps: Step[]): Promise<void> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ baseURL, viewport: { width: 960, height: 540 } });
  page.setDefaultTimeout(60_000);
  try {
    await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    for (const step of steps) {
      await step(page);
      console.log(`ok: ${step.name}`);
    }
  } catch (failure) {
    await page.screenshot({ path: "out/failure.png" });
    throw failure;
  } finally {
    await browser.close();
  }
}

export async function runEditor(steps: Step[]): Promise<void> {
  // The editor takes its PATH from a login shell.
  write(".profile", 'PATH="$HOME/bin:$PATH"\n');
  execFileSync("code-server", [...directories, "--install-extension", "out/xcl-config.vsix"], { env });
  const options = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const editor = spawn("code-server", [...directories, ...options], { env, detached: true });
  try {
    await drive(await addressOf(editor), steps);
  } finally {
    // It leads a process group of its own, which holds the extension's host and the server too.
    if (editor.pid !== undefined) {
      process.kill(-editor.pid);
    }
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function see(page: Page, selector: string, text: string | RegExp): Promise<void> {
  await page.locator(selector).filter({ hasText: text }).first().waitFor();
}

export async function seeNo(page: Page, selector: string, text: string | RegExp): Promise<void> {
  await page.locator(selector).filter({ hasText: text }).first().waitFor({ state: "hidden" });
}

/** Types into the quick input, and takes the entry with a label. */
async function pick(page: Page, typed: string, label: string): Promise<void> {
  const input = page.locator(".quick-input-box input");
  await page.keyboard.press("Control+p");
  await input.fill(typed);
  await see(page, ".quick-input-list .focused .label-name", label);
  await input.press("Enter");
  await input.waitFor({ state: "hidden" });
}

export async function open(page: Page, file: string): Promise<void> {
  await pick(page, file, file);
  await see(page, ".tab.active", file);
}

export async function runCommand(page: Page, title: string): Promise<void> {
  await pick(page, `>${title}`, title);
}

export async function goTo(page: Page, line: number, column: number): Promise<void> {
  await page.keyboard.press("Escape");
  await page.locator(".tab.active").click();
  await pick(page, `:${line}:${column}`, `line ${line}`);
  await see(page, ".statusbar", `Ln ${line}, Col ${column}`);
}

export async function rename(page: Page, name: string): Promise<void> {
  await page.keyboard.press("F2");
  await page.locator("input.rename-input:visible").fill(name);
  await page.keyboard.press("Enter");
}

/** Opens the list of fixes for the cursor's line, and waits for one in it. */
export async function seeFix(page: Page, title: string): Promise<void> {
  // Asking while the editor is still looking for fixes by itself would cancel both.
  await page.locator(".lightBulbWidget, .glyph-margin-widgets [class*=lightbulb]").first().waitFor();
  await page.keyboard.press("Control+.");
  await see(page, ".action-widget", title);
}

/** Waits for a message, and then clicks one of its buttons or closes it. */
export async function answer(page: Page, text: string | RegExp, button = "Clear Notification"): Promise<void> {
  const message = page.locator(".notification-toast").filter({ hasText: text }).first();
  await message.hover();
  await message.getByRole("button", { name: button }).click();
}
