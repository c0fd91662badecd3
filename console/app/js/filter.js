// Writes comparisons in the filter language, for links that narrow a search.

import { literal } from "./format.js";

/** @param {string} key */
export function attributeField(key) {
  return `attributes.${/^[A-Za-z_]\w*$/.test(key) ? key : literal(key)}`;
}

/** @param {string} field @param {unknown} value @param {boolean} inList Whether the field holds lists. */
export function comparison(field, value, inList = false) {
  return `${field} ${inList ? "contains" : "="} ${literal(value)}`;
}

/** `filter` in parts that must all hold. @param {string} filter */
function conjuncts(filter) {
  const parts = [""];
  let depth = 0;
  for (const [token] of filter.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.]+|./gs)) {
    const keyword = depth === 0 && token.toLowerCase();
    if (keyword === "or") return [`(${filter})`];
    if (keyword === "and") parts.push("");
    else parts[parts.length - 1] += token;
    depth += Number(token === "(") - Number(token === ")");
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** @param {string} filter @param {string} clause */
export function requires(filter, clause) {
  return conjuncts(filter).includes(clause);
}

/** `filter` without the clause if it requires it, and otherwise with it. @param {string} filter @param {string} clause */
export function toggled(filter, clause) {
  const parts = conjuncts(filter);
  return (parts.includes(clause) ? parts.filter((part) => part !== clause) : [...parts, clause]).join(" and ");
}
