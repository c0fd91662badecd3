// Muster and its Postgres go away, and come back.

import assert from "node:assert/strict";
import { assertHas, sleep, until } from "../expect.mjs";

export default {
  async "everything carries on after a restart that outlasts the leases"(stage) {
    const teams = { count: 2, min_size: 1, max_size: 1 };
    await stage.muster.admin("PUT", `/v1/queues/${stage.tag}`, { teams });
    const hosted = await stage.dedicated({ ttl_secs: 6, grace_secs: 0 }, { max_attempts: 20 });
    const [player, queuer] = await Promise.all([stage.player(), stage.player()]);
    const { seat_token } = await (await player.join(hosted.sessionId)).state();
    const ticket = await queuer.queue({ queue: stage.tag, ttl_secs: 6 });
    const list = await player.playerSessions("me", {});
    const listener = await list.subscribe();
    await player.wire.nth(1, /wait=/);
    const { etag } = await list.state();

    await stage.muster.stop();
    const registered = hosted.registerPlayer({ seat_token });
    await sleep(6500);
    await stage.muster.resume();

    assertHas(await registered, { player_id: player.playerId });
    await list.requestUpdate(true);
    assertHas(await list.state(), { etag });
    assert.deepEqual(listener.events.filter(Boolean), [true], "the list never seemed to change");
    assert.ok(player.events.includes("unexpected_reply") && hosted.client.events.includes("unexpected_reply"));
    assert.ok(player.wire.matching(/^GET/).length < 15, "polls backed off");
    assert.equal(player.wire.matching(/auth/).length, 0, "the token is still good");

    await (await stage.player()).queue({ queue: stage.tag });
    assertHas(await ticket.result(), { status: "matched" });
    assertHas((await hosted.state()).session, { id: hosted.sessionId, stale: false });
    await hosted.destroy();
    await until(async () => !(await list.state()).sessions?.game);
  },
};
