// Quick join, tickets and pools.

import assert from "node:assert/strict";
import { assertFails, assertHas, sleep, until } from "../expect.mjs";

async function duel(stage, rules) {
  const teams = { count: 2, min_size: 1, max_size: 1 };
  assertHas(await stage.muster.admin("PUT", `/v1/queues/${stage.tag}`, { teams, ...rules }), { teams });
  return Promise.all([stage.player(), stage.player()]);
}

export default {
  async "a ticket is kept alive until it is matched to a server, and the match is rated"(stage) {
    const [early, late] = await duel(stage, { pool: stage.tag });
    const hosted = await stage.dedicated({ region: "eu" });
    const seen = await hosted.subscribe();
    await hosted.standby(stage.tag);
    const request = { queue: stage.tag, latencies: { eu: 20 }, ttl_secs: 6 };
    const ticket = await early.queue(request);
    const { id } = await ticket.state();
    const list = await early.playerSessions("me", {});
    await list.requestUpdate(false);
    assertHas(await list.state(), { ticket: { id, queue: stage.tag } });

    await sleep(8500);
    await late.queue(request);
    const matched = { id, status: "matched", session_id: hosted.sessionId, player_ids: [early.playerId] };
    assertHas(await ticket.result(), matched);
    assertHas(await ticket.cancel(), matched);
    await Promise.all([early.join(hosted.sessionId), late.join(hosted.sessionId)]);

    const { match } = await until(() => seen.events.find((session) => session.match));
    await hosted.client.reportResult(match.id, { team_ranks: [1, 2] });
    const ratings = await hosted.client.request("GET", `/v1/players/${early.playerId}/ratings`);
    assertHas(ratings, { items: [{ matches: 1 }] });
  },

  async "a cancelled ticket goes quiet"(stage) {
    const [player] = await duel(stage);
    const ticket = await player.queue({ queue: stage.tag, ttl_secs: 6 });
    const { id } = await ticket.state();
    assertHas(await assertFails(player.queue({ queue: stage.tag }), "already_queued"), { details: { ticket_id: id } });
    assertHas(await Promise.all([ticket.cancel(), ticket.result()]), [
      { status: "cancelled" },
      { status: "cancelled" },
    ]);

    await sleep(500);
    const before = player.wire.calls.length;
    await sleep(2500);
    assert.equal(player.wire.calls.length, before);
  },

  async "quick join creates a session, and then fills it"(stage) {
    const [first, second] = await Promise.all([stage.player(), stage.player()]);
    const request = { build: stage.tag, filter: { attribute: "mode", op: "eq", value: "ctf" } };
    await assertFails(first.quickJoin(request), "no_match");

    const create = { public_slots: 2, attributes: { mode: "ctf" } };
    const made = await (await first.quickJoin({ ...request, create })).state();
    const found = await (await second.quickJoin({ ...request, create })).state();
    assertHas([made, found], [{ created: true }, { created: false, session: { id: made.session.id } }]);
  },

  async "a backend reserves a seat, and reads the player's list"(stage) {
    const [hosted, backend] = await Promise.all([stage.dedicated(), stage.backend()]);
    const id = hosted.sessionId;
    const session = await backend.reserve(id, [{ player_id: stage.tag, team: 1 }]);
    assertHas(session.players, [{ status: "reserved", team: 1 }]);

    const list = await backend.playerSessions(stage.tag, { expand: true });
    await list.requestUpdate(false);
    const sessions = { game: { type: "game", reserved_sessions: [id] } };
    assertHas(await list.state(), { player_id: stage.tag, sessions, expanded: { [id]: { player_count: 1 } } });
  },
};
