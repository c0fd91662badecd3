// The frame around every page: navigation, the search box, and whether what is shown is current.

import { credential } from "./credential.js";
import { h } from "./dom.js";
import { clock } from "./format.js";
import { go, href } from "./location.js";
import { switchTheme } from "./theme.js";
import { form } from "./ui/controls.js";
import { icon } from "./ui/icons.js";
import { notice } from "./ui/states.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./ui/icons.js" */

/** @type {[label: string, icon: IconName, path: string[]][]} */
const SECTIONS = [
  ["Overview", "pulse", []],
  ["Sessions", "server", ["sessions"]],
  ["Players", "player", ["players"]],
  ["Matchmaking", "bracket", ["matchmaking"]],
  ["Access", "key", ["access"]],
];

export function brand() {
  return h("span", { class: "brand" }, h("img", { src: href(["icon.svg"]), alt: "" }), "Muster");
}

/** Makes `/` jump to the search box. @param {KeyboardEvent} event */
export function focusSearch(event) {
  if (event.key !== "/" || document.activeElement?.matches("input, select, dialog *")) return;
  event.preventDefault();
  document.getElementById("find")?.focus();
}

function navigation() {
  const section = location.pathname.split("/")[2] || undefined;
  return h(
    "nav",
    { "aria-label": "Sections" },
    SECTIONS.map(([label, name, path]) =>
      h("a", { href: href(path), "aria-current": path[0] === section && "page" }, icon(name), label),
    ),
  );
}

function sidebar() {
  /** @param {IconName} name @param {string} label */
  const face = (name, label) => [icon(name), h("span", {}, label)];
  return h(
    "aside",
    { class: "sidebar" },
    brand(),
    navigation(),
    h(
      "div",
      { class: "sidebar-foot" },
      h("a", { href: "/docs", target: "_blank" }, face("book", "API reference")),
      h("button", { type: "button", onclick: switchTheme }, face("contrast", "Switch theme")),
      h("button", { type: "button", onclick: () => credential.drop() }, face("exit", "Sign out")),
    ),
  );
}

function searchBox() {
  const label = "Find a session or a player";
  return form(
    { class: "find", role: "search", "data-key": location.pathname },
    ({ q }) => q && go(href(["find"], { q })),
    icon("search"),
    h("input", { id: "find", name: "q", placeholder: label, "aria-label": label, autocomplete: "off" }),
    h("kbd", {}, "/"),
  );
}

/** @param {import("./page.js").Page} page @param {Child} content */
export function shell(page, content) {
  const outdated = page.sources.find((source) => source.outdated);
  const failing = page.sources.some((source) => source.retrying);
  const live = page.sources.some((source) => source.data !== undefined);
  return h(
    "div",
    { class: "shell", "data-key": "shell" },
    h(
      "button",
      { type: "button", class: "skip", onclick: () => document.querySelector("h1")?.focus() },
      "Skip to content",
    ),
    sidebar(),
    h(
      "div",
      { class: "stage" },
      h(
        "header",
        { class: "topbar" },
        searchBox(),
        (failing || live) &&
          h("span", { class: `beacon ${failing ? "bad" : "good"}` }, failing ? "Reconnecting" : "Live"),
      ),
      outdated &&
        notice("warn", `This page shows how things stood at ${clock(outdated.loadedAt)}.`, outdated.error?.message),
      h("main", { "data-key": location.pathname }, content),
    ),
  );
}
