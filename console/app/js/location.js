// The console's URLs. Everything that chooses what a page shows is in its URL, so a link shows a colleague the same.

export const ROOT = "/console";

/** @typedef {Record<string, string | undefined>} Query An empty value is left out. */

/** @param {string} path @param {Query} query */
function withQuery(path, query) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return search.size ? `${path}?${search}` : path;
}

/** @param {string[]} segments @param {Query} query */
export function href(segments, query = {}) {
  return withQuery([ROOT, ...segments.map(encodeURIComponent)].join("/"), query);
}

/** This page's URL with some of its query changed. @param {Query} changes */
export function amended(changes) {
  return withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}

/** @param {string} name */
export function param(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** @param {string} url @param {"push" | "replace"} how */
export function go(url, how = "push") {
  if (new URL(url, location.href).href !== location.href) history[`${how}State`](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follows a plain click on one of the console's own links without loading the document again. @param {MouseEvent} event */
export function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest(`a[href^="${ROOT}"]`) : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
}
