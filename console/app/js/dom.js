// Builds elements, and brings the screen into line with newly built ones.
// A string only ever becomes a text node or an attribute's value, so nothing that a player wrote is parsed as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{ [index: number]: Child, length: number }} Children */
/** @typedef {(event: any) => unknown} Listener */
/** @typedef {Record<string, string | number | boolean | Listener | null | undefined>} Props */

/** @type {WeakMap<EventTarget, Record<string, Listener>>} */
const listeners = new WeakMap();

/** @param {Event} event */
function dispatch(event) {
  if (event.currentTarget) listeners.get(event.currentTarget)?.[event.type]?.(event);
}

/** @param {Element} element @param {Record<string, Listener>} byType */
function listen(element, byType) {
  listeners.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, dispatch);
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (child instanceof Node) return [child];
  if (child === false || child === null || child === undefined || child === "") return [];
  return typeof child === "object" ? Array.from(child).flatMap(nodes) : [new Text(String(child))];
}

/** @template {Element} E @param {E} element @param {Props} props @param {Child} children */
function fill(element, props, children) {
  /** @type {Record<string, Listener>} */
  const byType = {};
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") byType[name.slice("on".length)] = value;
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  listen(element, byType);
  element.append(...nodes(children));
  return element;
}

/**
 * An HTML element. `onclick` and its like are listeners; `data-key` names an element among its siblings.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Props} props @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Props} props @param {Child[]} children */
export function svg(tag, props, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? ""}` : node.nodeName;
}

/**
 * Makes `parent` hold `content`. Nodes that are already there are updated in place, so that a live page
 * keeps its focus, its scroll, the selection and whatever is half typed.
 * @param {Element} parent @param {Child} content
 */
export function patch(parent, content) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const wanted = nodes(content).map((fresh) => {
    const kept = spare.get(identity(fresh))?.shift();
    return kept ? update(kept, fresh) : fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    // Moving a node would blur it, so the others move around the one that has the focus.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} kept @param {Node} fresh */
function update(kept, fresh) {
  if (!(kept instanceof Element && fresh instanceof Element)) {
    if (kept.nodeValue !== fresh.nodeValue) kept.nodeValue = fresh.nodeValue;
    return kept;
  }
  for (const name of new Set([...kept.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a <details> is open is the reader's choice.
    if (name === "open" || value === kept.getAttribute(name)) continue;
    if (value === null) kept.removeAttribute(name);
    else kept.setAttribute(name, value);
    // A control that has been touched no longer follows these attributes by itself.
    if (["value", "checked", "selected"].includes(name)) Reflect.set(kept, name, Reflect.get(fresh, name));
  }
  listen(kept, listeners.get(fresh) ?? {});
  patch(kept, fresh.childNodes);
  return kept;
}
