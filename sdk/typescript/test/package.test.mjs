// The SDK as a user meets it: installed from its package, in a browser, and with abort signals.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { after, test } from "node:test";
import { Client } from "muster-sdk";
import { chromium } from "playwright-core";
import { until } from "../../conformance/expect.mjs";
import { Muster, serve } from "../../conformance/muster.mjs";
import { emptyProject } from "../../conformance/readme.mjs";
import { Wire } from "../../conformance/wire.mjs";

const sdk = join(import.meta.dirname, "..");
const muster = await Muster.start();
after(() => muster.remove());

test("the package installs into an empty project, and runs the README's first example", async (t) => {
  const project = await emptyProject(t, sdk);
  await project.run("npm", ["pack", "--ignore-scripts", sdk]);
  await project.run("npm", ["init", "--yes"]);
  await project.run("sh", ["-c", "npm install --offline ./muster-sdk-*.tgz"]);
  await project.save("example.mjs", "js");
  const strict = ["--strict", "--allowJs", "--checkJs", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  const node = ["--typeRoots", join(sdk, "node_modules/@types"), "--types", "node"];
  await project.run(join(sdk, "node_modules/.bin/tsc"), [...strict, ...node, "example.mjs"]);
  await project.assertExampleRuns(muster, "node", ["example.mjs"]);
});

test("a signal aborts one call, and closing the client aborts the rest", async (t) => {
  const wire = await Wire.to(muster);
  t.after(() => wire.close());
  for (let i = 0; i < 3; i++) wire.onNext(/./, { hang: true });
  const client = new Client({ url: wire.url, credential: { key: muster.serverKey } });
  const controller = new AbortController();
  const aborted = client.search({}, controller.signal);
  const others = [client.search(), client.playerSessions("somebody").requestUpdate()];
  await wire.nth(3, /./);

  controller.abort(new Error("no longer wanted"));
  await assert.rejects(aborted, /no longer wanted/);
  client.close();
  await Promise.all([...others, client.search()].map((call) => assert.rejects(call, { name: "AbortError" })));
  await until(() => wire.calls.every((call) => call.endedAt));
  assert.equal(wire.calls.length, 3);
});

test("three players meet in the lobby page, get ready, lose their host and start", async (t) => {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const files = createServer(async (request, reply) => {
    const { pathname } = new URL(request.url, "http://files");
    reply.setHeader("Content-Type", types[extname(pathname)]).end(await readFile(join(sdk, pathname)));
  });
  const site = await serve(files);
  const executablePath = process.env.PATH.split(delimiter)
    .map((dir) => join(dir, "chromium"))
    .find(existsSync);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? executablePath });
  t.after(() => browser.close().then(() => files.close()));
  const crashes = [];
  const submit = async (page, label, text) => {
    await page.getByLabel(label).fill(text);
    await page.getByLabel(label).press("Enter");
  };
  const open = async (name) => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => crashes.push(error));
    await page.goto(`${site}/examples/lobby/index.html?url=${muster.url}`);
    await submit(page, "Your name", name);
    return page;
  };
  const roster = (page, ...rows) =>
    until(async () => `${await page.locator("#players li").allTextContents()}` === `${rows}`);

  const red = await open("Red");
  await submit(red, "Room name", "<b>Den</b>");
  await roster(red, "Red (host)waiting");
  const blue = await open("Blue");
  await blue.getByRole("listitem").filter({ hasText: "<b>Den</b>" }).getByRole("button").click();
  await roster(red, "Red (host)waiting", "Bluewaiting");
  const gold = await open("Gold");
  await submit(gold, "Room code", "WRONG9");
  await until(() => gold.getByRole("alert").textContent());
  await submit(gold, "Room code", await red.locator("#code").textContent());

  await gold.getByLabel("I am ready").check();
  await blue.getByLabel("I am ready").check();
  await roster(red, "Red (host)waiting", "Blueready", "Goldready");
  assert.ok(await red.getByRole("button", { name: "Start" }).isDisabled());
  await red.getByRole("button", { name: "Leave" }).click();
  await roster(gold, "Blue (host)ready", "Goldready");
  await blue.getByRole("button", { name: "Start" }).click();
  await gold.getByText("The game has started.").waitFor();
  assert.deepEqual(crashes, []);
});
