// What a hosted session does by itself.

import assert from "node:assert/strict";
import { assertFails, assertHas, sleep, until } from "../expect.mjs";

const BEAT = /heartbeat$/;
const CREATE = /^POST \/v1\/sessions$/;

/** Cuts the host off until its session has expired. */
async function lose(stage, hosted) {
  hosted.wire.down = true;
  await stage.muster.admin("PATCH", `/v1/sessions/${hosted.sessionId}`, { grace_secs: 0 });
  await until(async () => (await stage.stored(hosted.sessionId)).details?.reason === "expired");
}

/** The id of the session that the host made in its place. */
function successor(hosted) {
  return until(async () => {
    const { id } = (await hosted.state()).session;
    return id !== hosted.sessionId && id;
  });
}

export default {
  async "heartbeats outlast the lease, follow a shorter one, and stop on close"(stage) {
    const hosted = await stage.dedicated({ ttl_secs: 600, grace_secs: 0 });
    const began = performance.now();
    await hosted.update({ ttl_secs: 6 });
    await sleep(8500);
    assertHas(await stage.stored(hosted.sessionId), { stale: false });
    assert.ok(hosted.wire.matching(BEAT).length <= 2 + (performance.now() - began) / 1800, "about three a lease");

    await hosted.close();
    await hosted.closed();
    await until(async () => (await stage.stored(hosted.sessionId)).error_code === "session_not_found");
    assert.equal(hosted.wire.matching(CREATE).length, 1);
  },

  async "the roster is repaired after calls that failed"(stage) {
    const hosted = await stage.dedicated({ ttl_secs: 3 }, { max_attempts: 1 });
    const [stays, goes, comes, banned] = ["stays", "goes", "comes", "banned"].map((name) => `${name}-${stage.tag}`);
    await Promise.all([stays, goes].map((player_id) => hosted.registerPlayer({ player_id })));
    await hosted.kick(banned, { ban: true });

    // Registered without the game knowing, so it turned this player away.
    const { seat_token } = await (await (await stage.player()).join(hosted.sessionId)).state();
    hosted.wire.onNext(/^POST .*players$/, { loseReply: true, release: until(() => hosted.wire.down) });
    const ghost = assertFails(hosted.registerPlayer({ seat_token }), "network");
    await until(() => hosted.wire.matching(/^POST .*players$/)[2]?.reply);
    hosted.wire.down = true;
    await ghost;
    await assertFails(hosted.unregisterPlayer(goes), "network");
    await assertFails(hosted.registerPlayer({ player_id: comes }), "network");
    await assertFails(hosted.registerPlayer({ player_id: banned }), "network");
    hosted.wire.down = false;

    await until(async () => `${await stage.seated(hosted.sessionId)}` === `${[comes, stays]}`);
    await until(() => hosted.client.events.includes("banned"));
  },

  async "a lost session is created again once, as it was"(stage) {
    const hosted = await stage.dedicated({ ttl_secs: 4, build: stage.tag, attributes: { a: 1, b: 2 } });
    const [stays, kicked] = [`stays-${stage.tag}`, `kicked-${stage.tag}`];
    await hosted.update({ name: "Renamed", password: "secret", attributes: { A: null, c: 3 } });
    await hosted.registerPlayer({ player_id: stays, team: 1 });
    await hosted.registerPlayer({ player_id: kicked });
    await hosted.start();
    await stage.muster.admin("POST", `/v1/sessions/${hosted.sessionId}/kick`, { player_id: kicked });
    await until(async () => (await hosted.state()).session.player_count === 1);
    const seen = await hosted.subscribe();

    await lose(stage, hosted);
    hosted.wire.onNext(CREATE, { loseReply: true });
    hosted.wire.down = false;

    const id = await successor(hosted);
    await until(() => seen.events.at(-1)?.id === id && seen.events.at(-1).player_count > 0);
    const stored = await stage.stored(id);
    assertHas(stored, { name: "Renamed", has_password: true, state: "in_progress" });
    assertHas(stored.players, [{ player_id: stays, team: 1 }]);
    assert.deepEqual(stored.attributes, { b: 2, c: 3 });
    assert.equal(hosted.wire.matching(CREATE)[1].reply.id, id, "the reply that was lost named the same session");

    await stage.muster.admin("PATCH", `/v1/sessions/${id}`, { locked: true });
    await until(() => seen.events.at(-1).locked);
  },

  async "a server that was lost on standby is offered again"(stage) {
    const hosted = await stage.dedicated({ ttl_secs: 4 });
    await hosted.standby(stage.tag);
    await lose(stage, hosted);
    hosted.wire.down = false;

    const id = await successor(hosted);
    await until(async () => (await stage.stored(id)).standby);
    assertHas(await stage.stored(id), { pool: stage.tag });
  },

  async "a session that was destroyed or replaced on purpose stays gone"(stage) {
    const destroyed = await stage.dedicated({ ttl_secs: 600, seat_ttl_secs: 600 });
    await stage.muster.admin("DELETE", `/v1/sessions/${destroyed.sessionId}`);
    assertHas(await assertFails(destroyed.closed(), "session_not_found"), { details: { reason: "destroyed" } });

    const replaced = await stage.dedicated({ instance: stage.tag });
    await stage.dedicated({ instance: stage.tag });
    assertHas(await assertFails(replaced.closed(), "session_not_found"), { details: { reason: "replaced" } });

    await sleep(1000);
    const before = [destroyed.wire.calls.length, replaced.wire.calls.length];
    await sleep(1500);
    assert.deepEqual([destroyed.wire.calls.length, replaced.wire.calls.length], before);
  },

  async "a host that hands over stops hosting"(stage) {
    const [host, member] = await Promise.all([stage.player(), stage.player()]);
    const hosted = await host.host({ public_slots: 2, on_host_leave: "migrate" });
    const { id } = (await hosted.state()).session;
    await member.join(id);
    await host.request("POST", `/v1/sessions/${id}/host`, { player_id: member.playerId });
    await assertFails(hosted.closed(), "forbidden");
  },

  async "a write waits for the retries of the one before it"(stage) {
    const hosted = await stage.dedicated();
    await hosted.registerPlayer({ player_id: stage.tag });
    hosted.wire.onNext(/^DELETE/, { reply: { status: 502, body: "Bad Gateway" } });
    await Promise.all([hosted.unregisterPlayer(stage.tag), hosted.registerPlayer({ player_id: stage.tag })]);
    assert.deepEqual(await stage.seated(hosted.sessionId), [stage.tag]);
  },
};
