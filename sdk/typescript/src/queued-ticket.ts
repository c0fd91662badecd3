/** A matchmaking ticket, kept alive and followed until it ends. */

import { type Connection, route } from "./connection.js";
import { isRefusal } from "./error.js";
import { Heartbeat } from "./heartbeat.js";
import { Poll } from "./poll.js";
import type { Ticket } from "./types.js";

const DEFAULT_LEASE_SECS = 60;

export class QueuedTicket {
  readonly id: string;
  /** The ticket once it stops waiting. If it is `matched`, join its `session_id`. */
  readonly result: Promise<Ticket>;

  readonly #connection: Connection;
  readonly #path: string;

  /** @internal */
  constructor(connection: Connection, ticket: Ticket, leaseSecs = DEFAULT_LEASE_SECS) {
    this.id = ticket.id;
    this.#connection = connection;
    this.#path = route`/v1/tickets/${ticket.id}`;
    this.result = this.#follow(leaseSecs);
    // A game may close the client without ever having asked for the result.
    this.result.catch(() => {});
  }

  /** Gives the ticket as it ended: `cancelled`, or `matched` if the match came first. */
  async cancel(): Promise<Ticket> {
    try {
      return await this.#connection.write<Ticket>("DELETE", this.#path);
    } catch (error) {
      if (!isRefusal(error) || error.code !== "invalid_state") throw error;
      return this.#connection.read<Ticket>(this.#path);
    }
  }

  #follow(leaseSecs: number): Promise<Ticket> {
    const connection = this.#connection;
    const stops: (() => void)[] = [];
    return new Promise<Ticket>((resolve, reject) => {
      const heartbeat = new Heartbeat(connection, {
        secs: () => leaseSecs,
        renew: () => connection.send({ method: "POST", path: "/v1/players/me/heartbeat", once: true }),
        refused: reject,
      });
      const poll = new Poll<Ticket>(connection, this.#path, {
        onFailure: (error) => isRefusal(error) && reject(error),
      });
      stops.push(
        () => heartbeat.stop(),
        poll.subscribe(() => poll.value && poll.value.status !== "waiting" && resolve(poll.value)),
        connection.onClose(() => reject(new DOMException("the client was closed", "AbortError"))),
      );
    }).finally(() => {
      for (const stop of stops) stop();
    });
  }
}
