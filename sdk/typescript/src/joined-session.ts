/** A player's seat in a session, kept alive until they leave. */

import type { Connection } from "./connection.js";
import { isRefusal } from "./error.js";
import { LiveSession } from "./live-session.js";
import type { JoinReply, PlayerSessionsReply, Session } from "./types.js";

export class JoinedSession extends LiveSession {
  /** Hand it to the game server as you connect. */
  readonly seatToken: string;
  /** Whether a quick join made the session, so that this player is its host. */
  readonly created: boolean;
  #connectString: string | undefined;

  /** @internal */
  constructor(connection: Connection, reply: JoinReply) {
    super(connection, reply.session);
    this.seatToken = reply.seat_token;
    this.created = reply.created ?? false;
    this.#connectString = reply.session.connect_string ?? undefined;
  }

  /** Where to connect, once the host has an address. */
  get connectString(): string | undefined {
    return this.#connectString;
  }

  /** @internal A player whose seat is held, as for a map change, is not a member but has lost nothing. */
  protected override async renew(): Promise<void> {
    try {
      await super.renew();
    } catch (error) {
      if (!isRefusal(error) || error.code !== "not_a_member") throw error;
      const list = await this.connection.read<PlayerSessionsReply>("/v1/players/me/sessions");
      const seats = Object.values(list.sessions).flatMap((type) => [...type.session_ids, ...type.reserved_sessions]);
      if (!seats.includes(this.session.id)) throw error;
    }
  }

  /** @internal */
  protected override replace(session: Session): void {
    // The listing that such a player is shown may hide the address that they are to come back to.
    if (session.players) this.#connectString = session.connect_string ?? undefined;
    super.replace(session);
  }
}
