// Starts the console, and keeps the screen in step with the URL, the key and the open page's data.

import { credential } from "./credential.js";
import { patch } from "./dom.js";
import { followLink } from "./location.js";
import { Page } from "./page.js";
import { signInPage } from "./pages/sign-in.js";
import { route } from "./routes.js";
import { focusSearch, shell } from "./shell.js";
import { applyTheme } from "./theme.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {{ path: string | null, page: Page, picture: () => import("./page.js").Picture } | undefined} */
let open;
let frame = 0;

function draw() {
  cancelAnimationFrame(frame);
  frame = 0;
  if (!open) return;
  const { title, content } = open.picture();
  document.title = `${title} · Muster`;
  patch(app, open.path === null ? content : shell(open.page, content));
}

function redraw() {
  frame ||= requestAnimationFrame(draw);
}

/** Opens the page that the URL names. A change of query alone keeps the page, and what it shows meanwhile. */
function navigate() {
  const path = credential.key ? location.pathname : null;
  const left = open?.path === path ? undefined : open;
  if (!open || left) {
    left?.page.stop();
    const { view, id } = path === null ? { view: signInPage, id: "" } : route(path);
    const page = new Page(id, redraw);
    open = { path, page, picture: view(page) };
  }
  open.page.refresh();
  draw();
  if (!left) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (app.querySelector("[autofocus]") ?? app.querySelector("h1"))?.focus();
}

credential.onchange = navigate;
addEventListener("popstate", navigate);
addEventListener("storage", navigate);
addEventListener("click", followLink);
addEventListener("keydown", focusSearch);
document.addEventListener("visibilitychange", () => (document.hidden ? open?.page.stop() : open?.page.refresh()));
applyTheme();
navigate();
