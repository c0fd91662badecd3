// The console says why a player can't join without trying it. This tries it, in every combination.

import assert from "node:assert/strict";
import { test } from "node:test";
import { obstacles } from "../app/js/obstacles.js";
import { startMuster } from "./muster.js";

const { admin, player } = await startMuster("--rate-limit", "0");

const on = (session, rest = "") => `/v1/sessions/${session.id}${rest}`;
const change = (settings) => (session) => admin.send("PATCH", on(session), settings);

/** In an order in which any two can be set up. */
const CIRCUMSTANCES = {
  reserved: (session, who) => admin.send("POST", on(session, "/reservations"), { players: [{ player_id: who.id }] }),
  seated: (session, who) => who.join(session),
  elsewhere: async (_, who) => who.join(await admin.create(), { leave_current: true }),
  invited: (session, who) => admin.attempt("POST", on(session, "/invites"), { player_id: who.id }),
  full: (session) => admin.attempt("POST", on(session, "/players"), { player_id: `filler-${session.id}` }),
  spareSlot: change({ private_slots: 1 }),
  private: change({ public_slots: 0, private_slots: 1 }),
  password: change({ password: "open sesame" }),
  otherBuild: change({ build: "2" }),
  locked: change({ locked: true }),
  started: (session) => admin.send("POST", on(session, "/start")),
  standby: (session) => admin.attempt("POST", on(session, "/standby"), { pool: "spare" }),
  kicked: (session, who) => admin.send("POST", on(session, "/kick"), { player_id: who.id.toUpperCase(), ban: true }),
  banned: (_, who) => admin.send("PUT", `/v1/players/${who.id}/ban`),
};

async function foreseenAndReal(names) {
  const [who, created] = [await player(), await admin.create({ public_slots: 1, allow_join_in_progress: false })];
  for (const name of names) await CIRCUMSTANCES[name](created, who);
  const session = await admin.send("GET", on(created));
  const list = await admin.send("GET", `/v1/players/${who.id}/sessions?expand=sessions`);
  const ban = await admin.attempt("GET", `/v1/players/${who.id}/ban`);
  const [first] = obstacles(session, { id: who.id, list, ban: ban.error_code ? null : ban }, "1");
  return [first?.code, (await who.attempt("POST", on(session, "/join"), { build: "1" })).error_code];
}

test("the first obstacle is the refusal that a real join gets", async () => {
  const names = Object.keys(CIRCUMSTANCES);
  const seen = new Set();

  for (const [index, first] of names.entries()) {
    const cases = [[first], ...names.slice(index + 1).map((second) => [first, second])];
    for (const [n, [foreseen, real]] of (await Promise.all(cases.map(foreseenAndReal))).entries()) {
      assert.equal(foreseen, real, cases[n].join(" and "));
      seen.add(real);
    }
  }

  const refusals = [
    "banned",
    "build_mismatch",
    "session_closed",
    "invite_required",
    "wrong_password",
    "already_in_session",
    "session_full",
  ];
  assert.deepEqual(seen, new Set([undefined, ...refusals]));
});
