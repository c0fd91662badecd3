// The identity providers that players sign in through.

import { call } from "../api.js";
import { button, field, input } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { actionsTitle, box, table } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { code, foreign, muted, twoLines } from "../ui/values.js";
import { accessTab, nameField, removeButton, requireUnused } from "./access.js";

/** @import { Page } from "../page.js" */

/** @param {Page} page @param {Api.Issuer} [stored] */
function edit(page, stored) {
  ask({
    title: stored ? `Edit ${stored.name}` : "New issuer",
    fields: [
      nameField(stored?.name),
      field("Issuer", input("issuer", { value: stored?.issuer, required: true }), "The iss claim of its tokens."),
      field(
        "Audience",
        input("audience", { value: stored?.audience, required: true }),
        "The aud claim: usually your game's client id.",
      ),
      field("JWKS URL", input("jwks_url", { value: stored?.jwks_url, required: true, type: "url" })),
      field(
        "Player id prefix",
        input("player_id_prefix", { value: stored?.player_id_prefix }),
        "A player's id is this, then the sub claim. Changing it changes their ids.",
      ),
    ],
    action: "Save issuer",
    run: async ({ name = "", ...body }) => {
      if (!stored) requireUnused((await call("get", "/v1/issuers")).items, name);
      return call("put", "/v1/issuers/{name}", { name }, { body });
    },
    done: "Saved the issuer",
    after: () => page.refresh(),
  });
}

/** @param {Page} page @param {Api.Issuer[]} issuers */
function issuersTable(page, issuers) {
  if (issuers.length === 0)
    return empty(
      "lock",
      "No issuers",
      "Add one to let players sign in with Epic Online Services, Unity Authentication or your own login.",
    );
  /** @param {Api.Issuer} issuer */
  const actions = (issuer) => [
    button("Edit", () => edit(page, issuer), { class: "button small", "aria-label": `Edit ${issuer.name}` }),
    removeButton(page, {
      verb: "Delete",
      noun: "issuer",
      name: issuer.name,
      text: "Its players can't sign in again. The tokens that they hold last until they expire.",
      done: "Deleted the issuer",
      run: () => call("delete", "/v1/issuers/{name}", { name: issuer.name }),
    }),
  ];
  return table(issuers, ({ name }) => name, [
    { title: "Name", cell: ({ name, issuer }) => twoLines(name, foreign(issuer)) },
    { title: "Audience", kind: "minor prose", cell: ({ audience }) => code(audience) },
    {
      title: "Player id prefix",
      kind: "minor",
      cell: ({ player_id_prefix: prefix }) => (prefix ? code(prefix) : muted()),
    },
    { title: actionsTitle(), cell: (issuer) => box("actions", actions(issuer)) },
  ]);
}

/** @type {import("../page.js").View} */
export function issuersPage(page) {
  const issuers = page.watch((signal) => call("get", "/v1/issuers", {}, { signal }), 10_000);
  return () =>
    accessTab(
      "Issuers",
      ["New issuer", () => edit(page)],
      loaded(issuers, ({ items }) => issuersTable(page, items)),
    );
}
