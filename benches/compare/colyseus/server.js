// @ts-check
// Colyseus in one process with its in-memory driver, which is its fastest set-up.

import { Room, Server, createEndpoint, createRouter, matchMaker } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

/** @typedef {{region: string, mode: string, map: string, skill: number, slots: number}} Listing */

const PAGE = 20;

class Listed extends Room {
  autoDispose = false;
  // These rooms run no game, so they are spared the 20 ticks a second that each would cost.
  patchRate = 3_600_000;

  /** @param {Listing} listing @returns {Promise<void>} */
  async onCreate({ slots, ...metadata }) {
    this.maxClients = slots;
    await this.setMetadata(metadata);
  }
}

const ready = createEndpoint("/readyz", { method: "GET" }, async () => ({}));

const create = createEndpoint("/rooms", { method: "POST" }, async ({ body }) => {
  const room = await matchMaker.createRoom("game", body);
  return { id: room.roomId };
});

// The matchmaker filters by equality, so the skill range is applied to what it finds.
const search = createEndpoint("/rooms/search", { method: "GET" }, async ({ query }) => {
  const [low, high] = [Number(query?.low), Number(query?.high)];
  const rooms = await matchMaker.query({ region: query?.region, mode: query?.mode, locked: false });
  const found = rooms.filter(({ metadata }) => metadata.skill >= low && metadata.skill <= high);
  return { items: found.slice(0, PAGE), total: found.length };
});

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.router = createRouter({ ready, create, search });
server.define("game", Listed);
await server.listen(Number(process.argv[2]), "127.0.0.1");
