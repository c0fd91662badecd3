// What one story plays on: clients that each have their own wire.

import { randomUUID } from "node:crypto";
import { Wire } from "./wire.mjs";

export class Stage {
  /** Keeps this story's sessions and queues apart from those of stories that run beside it. */
  tag = randomUUID();
  #driver;
  #clients = [];

  constructor(muster, driver) {
    this.muster = muster;
    this.#driver = driver;
  }

  async client(options) {
    const wire = await Wire.to(this.muster);
    const client = await this.#driver.call(0, "client", [{ url: `${wire.url}/`, ...options }]);
    this.#clients.push(Object.assign(client, { wire }));
    return client;
  }

  server(options) {
    return this.client({ key: this.muster.serverKey, ...options });
  }

  backend() {
    return this.client({ key: this.muster.adminKey });
  }

  /** A guest who has signed in, with nothing on their wire yet. */
  async player(display_name = "Guest") {
    const player = await this.client({ guest: { display_name } });
    player.playerId = (await player.signIn()).player_id;
    player.wire.calls.length = 0;
    return player;
  }

  /** A dedicated session, with its host's `wire` and its first `sessionId`. */
  async dedicated(settings, options) {
    const server = await this.server(options);
    const hosted = await server.host({ public_slots: 4, address: { port: 7777 }, ...settings });
    return Object.assign(hosted, { wire: server.wire, client: server, sessionId: (await hosted.state()).session.id });
  }

  /** The session as Muster has it. */
  stored(sessionId) {
    return this.muster.admin("GET", `/v1/sessions/${sessionId}`);
  }

  async seated(sessionId) {
    return (await this.stored(sessionId)).players.map((seat) => seat.player_id).sort();
  }

  /** Each client's last calls, to explain a failure. */
  get transcript() {
    const line = (call) =>
      `${Math.round(call.at)} ms  ${call.line}  ${call.status ?? "-"} ${call.reply?.error_code ?? ""}`;
    return this.#clients.map(({ wire }) => wire.calls.slice(-12).map(line).join("\n")).join("\n\n");
  }

  async close() {
    try {
      await Promise.all(this.#clients.map((client) => client.close()));
    } finally {
      for (const { wire } of this.#clients) wire.close();
    }
  }
}
