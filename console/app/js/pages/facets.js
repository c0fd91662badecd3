// The browser's counts by field. Each value is a link that narrows the search to it, or widens it again.

import { h } from "../dom.js";
import { attributeField, comparison, requires, toggled } from "../filter.js";
import { count } from "../format.js";
import { amended, go, param } from "../location.js";
import { select } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { box, card } from "../ui/layout.js";
import { foreign, muted } from "../ui/values.js";

const STANDING = ["state", "region", "build"];
const OFFERED = ["host.kind", "host.name", "joinable", "has_password", "dedicated"];
const MOST_FIELDS = 8;

const added = () => param("facets").split(",").filter(Boolean);

export const facetFields = () => [...added(), ...STANDING];

/** @param {string} field @param {Api.FacetValue[]} values @param {boolean} inList */
function facet(field, values, inList) {
  const filter = param("filter");
  const links = values.map(({ value, count: sessions }) => {
    const clause = comparison(field, value, inList);
    const link = {
      href: amended({ filter: toggled(filter, clause), cursor: "" }),
      "aria-current": requires(filter, clause) && "true",
    };
    return h("li", { "data-key": clause }, h("a", link, foreign(String(value)), " ", muted(count(sessions))));
  });
  const others = added().filter((other) => other !== field);
  const remove = {
    class: "button bare",
    href: amended({ facets: others.join() }),
    "aria-label": `Stop counting by ${field}`,
  };
  return h(
    "div",
    { role: "group", "aria-label": field, "data-key": field },
    h("h3", {}, foreign(field), !STANDING.includes(field) && h("a", remove, icon("cross"))),
    links.length > 0 ? h("ul", {}, links) : h("p", { class: "muted" }, "No values"),
  );
}

/** @param {Api.SearchPage} found */
export function facetsCard({ items, facets = {} }) {
  const attributes = items.flatMap(({ attributes = {} }) =>
    Object.entries(attributes).map(([key, value]) => ({ field: attributeField(key), value })),
  );
  const lists = new Set(attributes.filter(({ value }) => Array.isArray(value)).map(({ field }) => field));
  const fields = facetFields();
  // The API takes its fields comma-separated.
  const offered = [...new Set([...attributes.map(({ field }) => field).sort(), ...OFFERED])].filter(
    (field) => !fields.includes(field) && !field.includes(","),
  );
  /** @param {{ target: HTMLSelectElement }} event */
  const onchange = ({ target }) => go(amended({ facets: [target.value, ...added()].join() }));
  return card(
    "Narrow down",
    box(
      "facets",
      fields.map((field) => facets[field] && facet(field, facets[field], lists.has(field))),
      fields.length < MOST_FIELDS &&
        select({ "aria-label": "Count by another field", onchange }, [
          ["", "Count by…"],
          ...offered.map((field) => /** @type {[string, string]} */ ([field, field])),
        ]),
    ),
  );
}
