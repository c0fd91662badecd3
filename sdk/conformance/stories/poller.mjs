// PlayerSessions, one story or more for each row of the table in docs/sdks.md.

import assert from "node:assert/strict";
import { assertFails, assertGap, assertHas, sleep, until } from "../expect.mjs";
import { POLL_INTERVAL_SECS } from "../muster.mjs";
import { refusal } from "../wire.mjs";

const POLL = /^GET \/v1\/players\/me\/sessions/;
const SHORTEST_INTERVAL_MS = POLL_INTERVAL_SECS * 900 - 20;
/** Long enough to see a call that should not be made. */
const QUIET_MS = 1500;

async function poller(stage, options = {}) {
  const player = await stage.player();
  const list = await player.playerSessions("me", options);
  const { wire } = player;
  /** Each poll so far, as `held 304`, `prompt dropped` or `held open`. */
  const polls = () =>
    wire.matching(POLL).map(({ line, status, endedAt }) => {
      return `${line.includes("wait=") ? "held" : "prompt"} ${status ?? (endedAt ? "dropped" : "open")}`;
    });
  return {
    player,
    list,
    wire,
    async assertPollsSettleAt(...expected) {
      await until(() => polls().length > expected.length || `${polls()}` === `${expected}`).catch(() => {});
      await sleep(QUIET_MS);
      assert.deepEqual(polls(), expected);
    },
    async seat() {
      const { sessionId } = await stage.dedicated();
      await player.request("POST", `/v1/sessions/${sessionId}/join`);
      return { game: { session_ids: [sessionId] } };
    },
  };
}

export default {
  async "it is empty and silent until somebody wants it"(stage) {
    const { player, list, assertPollsSettleAt } = await poller(stage);
    await list.markDirty();
    await assertPollsSettleAt();
    const { player_id, sessions, etag, last_updated, initialized } = await list.state();
    assert.deepEqual([player_id, sessions ?? {}, initialized], [player.playerId, {}, false]);
    assert.ok(!etag && !last_updated);
  },

  async "the first listener starts polling, and the last to go stops it"(stage) {
    const { list, seat, assertPollsSettleAt } = await poller(stage);
    const first = await list.subscribe();
    await assertPollsSettleAt("prompt 200", "held open");
    const second = await list.subscribe();
    await first.unsubscribe();
    await assertPollsSettleAt("prompt 200", "held open");

    await seat();
    await until(() => second.events.length > 0);
    await assertPollsSettleAt("prompt 200", "held 200", "held open");
    await second.unsubscribe();
    await assertPollsSettleAt("prompt 200", "held 200", "held dropped");
    assert.deepEqual([first.events, second.events], [[true], [true]]);
  },

  async "a 200 replaces the cache, and a 304 keeps it"(stage) {
    const { list, wire, seat, assertPollsSettleAt } = await poller(stage);
    await list.requestUpdate(false);
    const empty = await list.state();
    assert.ok(empty.initialized && empty.etag && empty.last_updated);
    const sessions = await seat();
    await list.requestUpdate(false);
    const seated = await list.state();
    assertHas(seated, { sessions });
    assert.notEqual(seated.etag, empty.etag);
    await assertPollsSettleAt("prompt 200", "prompt 200");

    const listener = await list.subscribe();
    await assertPollsSettleAt("prompt 200", "prompt 200", "prompt 304", "held open");
    const unchanged = await list.state();
    assertHas(unchanged, { sessions, etag: seated.etag });
    assert.ok(unchanged.last_updated > seated.last_updated);
    assert.deepEqual(listener.events, [false]);
    const tags = wire.matching(POLL).map((call) => call.headers["if-none-match"]);
    assert.deepEqual(tags, [undefined, empty.etag, seated.etag, seated.etag]);
  },

  async "requests made together share one call, and a forced one drops a held poll"(stage) {
    const { list, assertPollsSettleAt } = await poller(stage);
    await Promise.all([list.requestUpdate(false), list.requestUpdate(true), list.requestUpdate(false)]);
    await assertPollsSettleAt("prompt 200");

    await list.subscribe();
    await assertPollsSettleAt("prompt 200", "prompt 304", "held open");
    await Promise.all([list.requestUpdate(true), list.requestUpdate(true), list.requestUpdate(true)]);
    await assertPollsSettleAt("prompt 200", "prompt 304", "held dropped", "prompt 304", "held open");
  },

  async "a request that is not forced waits for the held poll"(stage) {
    const { list, wire, seat, assertPollsSettleAt } = await poller(stage);
    await list.subscribe();
    await wire.nth(2, POLL);
    const request = list.requestUpdate(false).then(() => "completed");
    await assertPollsSettleAt("prompt 200", "held open");
    assert.equal(await Promise.race([request, "pending"]), "pending");

    const sessions = await seat();
    await request;
    assertHas(await list.state(), { sessions });
  },

  async "a forced request gets a read of its own, but never two at once"(stage) {
    const { list, wire, seat, assertPollsSettleAt } = await poller(stage);
    let release;
    wire.onNext(POLL, {
      release: new Promise((resolve) => {
        release = resolve;
      }),
    });
    const slow = list.requestUpdate(true);
    await until(() => wire.matching(POLL)[0]?.reply);
    const sessions = await seat();
    const forced = list.requestUpdate(true).then(() => list.state());
    await assertPollsSettleAt("prompt open");

    release();
    await slow;
    assertHas(await forced, { sessions });
    await assertPollsSettleAt("prompt 200", "prompt 200");
  },

  async "without long polls it keeps to X-Poll-Interval, which markUpdated restarts"(stage) {
    const { list, wire } = await poller(stage, { wait_secs: 0 });
    const listener = await list.subscribe();
    const [first, second] = [await wire.nth(1, POLL), await wire.nth(2, POLL)];
    assertGap(first.at, second.at, SHORTEST_INTERVAL_MS);
    await until(() => listener.events.length === 2);
    const polled = await list.state();

    await sleep(500);
    const markedAt = performance.now();
    assert.ok((await list.markUpdated()).last_updated > polled.last_updated);
    assertGap(markedAt, (await wire.nth(3, POLL)).at, SHORTEST_INTERVAL_MS);
    assert.equal(wire.matching(/wait=/).length, 0);
  },

  async "markDirty makes the next poll due at once"(stage) {
    const { list, wire, assertPollsSettleAt } = await poller(stage, { wait_secs: 0 });
    const headers = { ETag: '"first"', "X-Poll-Interval": "3600" };
    wire.onNext(POLL, { reply: { status: 200, headers, body: { sessions: {} } } });
    wire.onNext(POLL, { hang: true });
    await list.subscribe();
    await assertPollsSettleAt("prompt 200");
    assert.ok((await list.state()).last_updated);

    assert.ok(!(await list.markDirty()).last_updated);
    await assertPollsSettleAt("prompt 200", "prompt open");
  },

  async "a failure keeps the cache, fails requests and backs off"(stage) {
    const { player, list, wire, seat } = await poller(stage);
    const sessions = await seat();
    await list.requestUpdate(false);
    const before = await list.state();
    for (let i = 0; i < 3; i++) wire.onNext(POLL, refusal(503, "unavailable"));

    const failing = assertFails(list.requestUpdate(true), "unavailable");
    const listener = await list.subscribe();
    await failing;
    assertHas(await list.state(), { sessions, etag: before.etag, initialized: true });
    await until(() => listener.events.length > 0);

    const [, ...tries] = wire.matching(POLL);
    for (const [i, atLeastMs] of [240, 490, 990].entries()) assertGap(tries[i].at, tries[i + 1].at, atLeastMs);
    assert.deepEqual(listener.events, [false]);
    assert.deepEqual(player.events, ["unavailable", "unavailable", "unavailable"]);
  },

  async "clients that fail together don't return together"(stage) {
    const server = await stage.server();
    const names = Array.from({ length: 12 }, (_, i) => `${stage.tag}-${i}`);
    const lists = await Promise.all(names.map((name) => server.playerSessions(name, {})));
    for (const name of [...names, ...names, ...names])
      server.wire.onNext(RegExp(`${name}/`), refusal(503, "unavailable"));
    await Promise.all(lists.map((list) => list.subscribe()));

    const returns = await Promise.all(names.map(async (name) => (await server.wire.nth(4, RegExp(`${name}/`))).at));
    assertGap(Math.min(...returns), Math.max(...returns), 200);
  },

  async "Retry-After binds even a forced request"(stage) {
    const { list, wire, assertPollsSettleAt } = await poller(stage);
    wire.onNext(POLL, refusal(429, "rate_limited", 2));
    await assertFails(list.requestUpdate(true), "rate_limited");
    assertHas(await list.state(), { initialized: false });
    await list.requestUpdate(true);
    assertGap(wire.calls[0].at, wire.calls[1].at, 1990);
    await assertPollsSettleAt("prompt 429", "prompt 200");
  },

  async "a 401 refreshes the token, once"(stage) {
    const { list, wire, assertPollsSettleAt } = await poller(stage);
    const revoked = { swap: { authorization: "Bearer revoked" } };
    wire.onNext(POLL, revoked);
    await list.requestUpdate(true);
    wire.onNext(POLL, revoked);
    wire.onNext(POLL, revoked);
    await assertFails(list.requestUpdate(true), "unauthenticated");
    await assertPollsSettleAt("prompt 401", "prompt 200", "prompt 401", "prompt 401");
    assert.equal(wire.matching(/auth/).length, 2);
  },

  async "a held poll may outlast the timeout, and is followed by another"(stage) {
    const server = await stage.server({ timeout_ms: 4000 });
    const listener = await (await server.playerSessions(stage.tag, { wait_secs: 5 })).subscribe();
    await server.wire.nth(2, /wait=5$/);
    await until(() => listener.events.length === 2);
    assert.deepEqual([listener.events, server.events], [[true, false], []]);
  },

  async "a server that won't hold polls is not hammered"(stage) {
    const { list, wire } = await poller(stage);
    for (let i = 0; i < 3; i++) wire.onNext(/wait=/, { reply: { status: 304, body: "" } });
    await list.subscribe();
    assertGap((await wire.nth(1, POLL)).at, (await wire.nth(4, /wait=/)).at, 2950);
  },
};
