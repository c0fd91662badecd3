// What stands in for data that is loading, absent or out of reach.

import { ApiError } from "../api.js";
import { h } from "../dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "../dom.js" */

/** @param {"good" | "bad" | "warn" | "info"} tone @param {Child} title @param {Child} [text] @param {Child} [action] */
export function notice(tone, title, text, action) {
  return h(
    "div",
    { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "note", "data-key": `notice ${tone}` },
    icon(tone),
    h("div", {}, h("strong", {}, title), text && h("p", {}, text)),
    action,
  );
}

/** @param {Error} error */
export function failure(error) {
  const id = error instanceof ApiError && error.transient && error.requestId;
  return notice("bad", error.message, id && `Request ${id}`);
}

/** @param {import("./icons.js").IconName} name @param {string} title @param {Child[]} text */
export function empty(name, title, ...text) {
  return h("div", { class: "empty" }, icon(name), h("strong", {}, title), text.length > 0 && h("p", {}, text));
}

/**
 * Draws a source's data, or says why there is none.
 * @template T
 * @param {import("../page.js").Source<T>} source @param {(data: T) => Child} draw
 * @returns {Child}
 */
export function loaded(source, draw) {
  if (source.data !== undefined) return draw(source.data);
  if (source.error) return failure(source.error);
  return h("div", { class: "loading", role: "progressbar", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
}
