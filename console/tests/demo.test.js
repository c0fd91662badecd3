import assert from "node:assert/strict";
import { test } from "node:test";
import { card, press, see, startConsole } from "./browser.js";

const { open } = await startConsole("--demo");

test("the demo shows a living system", async (t) => {
  const page = await open(t);

  await see(page.getByRole("group", { name: "Players" }), /^[1-9][\d,]*$/);
  await see(card(page, "Nodes"), "Ready");
  const chart = card(page, "Sessions over time");
  await chart.getByRole("img", { name: "Chart" }).press("ArrowLeft");
  await chart.locator(".cursor").waitFor({ state: "attached" });
  const later = await chart.locator("time").getAttribute("datetime");
  await page.keyboard.press("ArrowLeft");
  await chart.locator(`time:not([datetime="${later}"])`).waitFor();

  await page.getByRole("link", { name: "Matchmaking" }).click();
  await see(page, /\d teams? of \d/);
  await card(page, "Server pools").getByRole("table").waitFor();
});

test("no page is wider than a phone", async (t) => {
  const page = await open(t, "/sessions", { viewport: { width: 360, height: 740 } });
  const session = await page.locator("tbody a").first().getAttribute("href");
  const paths = [
    "",
    "/sessions",
    "/find?q=a",
    "/players",
    "/players/nobody",
    "/matchmaking",
    "/access",
    "/access/issuers",
    "/access/webhooks",
    "/nowhere",
  ];

  for (const path of [session, ...paths.map((path) => `/console${path}`)]) {
    await page.goto(new URL(path, page.url()).href);
    await page.locator("main:has(h1):not(:has(.loading))").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
});

test("the theme follows the system until it is switched", async (t) => {
  const page = await open(t, "", { colorScheme: "dark" });
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  assert.equal(await isDark(), true);

  await press(page, "Switch theme");
  await page.reload();

  assert.equal(await isDark(), false);
});
