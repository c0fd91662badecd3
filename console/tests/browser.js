// Headless Chromium on the console of a real Muster.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { startMuster } from "./muster.js";

const PATIENCE_MS = 60_000;

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to its path");
}

export async function startConsole(...flags) {
  const muster = await startMuster(...flags);
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  after(() => browser.close());

  /** A fresh tab. Its test fails if a script throws, the security policy is broken, or another server is called. */
  async function visit(test, path = "", options = {}) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, reducedMotion: "reduce", ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on(
      "console",
      (line) => line.type() === "error" && !line.text().startsWith("Failed to load") && faults.push(line.text()),
    );
    page.on("request", (request) => request.url().startsWith(`${muster.url}/`) || faults.push(request.url()));
    test.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(`${muster.url}/console${path}`);
    return page;
  }

  /** A fresh tab, signed in. */
  async function open(test, path, options) {
    const page = await visit(test, path, options);
    await signIn(page, muster.admin.credential);
    await page.getByRole("navigation", { name: "Sections" }).waitFor();
    return page;
  }
  return { ...muster, visit, open };
}

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

export const signIn = (page, key) => enter(page.getByLabel("Admin key"), key);
export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();

/** Waits until the matches of `locator` read exactly `expected`. */
export async function seeAll(locator, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline && String(await locator.allTextContents()) !== String(expected)) {
    await locator.page().waitForTimeout(50);
  }
  assert.deepEqual(await locator.allTextContents(), expected);
}
