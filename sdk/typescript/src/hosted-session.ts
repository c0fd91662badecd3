/** A session from its host's side: kept alive, its roster kept true, and created again if it is lost. */

import { type Connection, newIdempotencyKey, route } from "./connection.js";
import { isRefusal, MusterError } from "./error.js";
import { LiveSession } from "./live-session.js";
import type { KickOptions, Player, Seat, SeatsReply, Session, Settings } from "./types.js";

export class HostedSession extends LiveSession {
  /** What to create the session from again. Unknown for one that was made elsewhere. */
  #settings: Settings | undefined;
  /** The players whom the game has registered, by id. */
  readonly #roster = new Map<string, Player>();
  /** Whether the server may have missed a change to the roster. */
  #drifted = false;
  /** The call that brings a session that was created again back to where the lost one was. */
  #owed: { suffix: string; body?: object } | undefined;
  #repairing: Promise<void> | undefined;
  #createKey = newIdempotencyKey();

  /** @internal */
  constructor(connection: Connection, session: Session, settings?: Settings) {
    super(connection, session);
    this.#settings = structuredClone(settings);
    for (const seat of registered(session)) this.#remember(seat);
    // A host always follows its session, to learn of players who leave or are kicked.
    this.subscribe(() => {});
  }

  /** Changes the given settings. `null` clears a setting or removes an attribute. */
  update(changes: Settings): Promise<Session> {
    return this.inTurn(async () => {
      const session = await this.change("PATCH", "", changes);
      const given = Object.entries(changes).filter(([, value]) => value !== undefined);
      this.#settings &&= { ...this.#settings, ...Object.fromEntries(given) };
      return session;
    });
  }

  start(): Promise<Session> {
    return this.inTurn(() => this.#move("/start"));
  }

  end(): Promise<Session> {
    return this.inTurn(async () => {
      await this.#catchUp();
      return this.#move("/end");
    });
  }

  /** Offers the empty session to the matchmaker. Listeners hear when it is given a match. */
  standby(pool: string): Promise<Session> {
    return this.inTurn(() => this.#move("/standby", { pool }));
  }

  /**
   * Records that a player connected. With their `seat_token`, the seat tells you who they are.
   * A player named by id stays on the roster even if the server can't be reached, and is registered when it can.
   */
  registerPlayer(player: Player): Promise<Seat> {
    return this.inTurn(() => this.#register(player));
  }

  /** Records that a player disconnected: now, or when the server can be reached. `holdSecs` keeps their seat. */
  unregisterPlayer(playerId: string, holdSecs?: number): Promise<Session> {
    const query = holdSecs ? `?hold_secs=${holdSecs}` : "";
    return this.#remove(playerId, "DELETE", route`/players/${playerId}` + query);
  }

  kick(playerId: string, options: KickOptions = {}): Promise<Session> {
    return this.#remove(playerId, "POST", "/kick", { ...options, player_id: playerId });
  }

  /** Ends the session for good, and frees every seat. */
  destroy(): Promise<void> {
    return this.closeWith("DELETE", "");
  }

  /** @internal */
  protected override async renew(): Promise<void> {
    try {
      await super.renew();
    } catch (error) {
      if (!this.#settings || !wasLost(error)) throw error;
      await this.inTurn(() => this.#createAgain());
    }
    if (!this.#drifted && !this.#owed) return;
    // A repair that fails is no reason to stop hosting: it is reported, and the next heartbeat starts another.
    this.#repairing ??= this.inTurn(() => this.#repair())
      .catch((error: unknown) => this.connection.report(error))
      .finally(() => {
        this.#repairing = undefined;
      });
  }

  /** @internal */
  protected override replace(session: Session): void {
    const deposed = session.host.id !== this.session.host.id;
    super.replace(session);
    if (deposed) this.finish(new MusterError("forbidden", 403, `${session.host.id} is now the host`));
    if (this.#drifted) return;
    // Putting back a player who left, moved or was kicked would undo what somebody meant.
    const seats = registered(session).filter((seat) => this.#roster.has(seat.player_id));
    this.#roster.clear();
    for (const seat of seats) this.#remember(seat);
  }

  async #move(suffix: string, body?: object): Promise<Session> {
    const session = await this.change("POST", suffix, body);
    this.#owed = undefined;
    return session;
  }

  async #catchUp(): Promise<void> {
    if (this.#owed) await this.#move(this.#owed.suffix, this.#owed.body);
  }

  async #register(player: Player): Promise<Seat> {
    try {
      const reply = await this.connection.write<SeatsReply>("POST", `${this.path}/players`, player);
      const seat = reply.players[0] as Seat;
      this.#remember(seat);
      this.accept(reply.session);
      return seat;
    } catch (error) {
      if (!isRefusal(error)) {
        this.#drifted = true;
        if (player.player_id) this.#roster.set(player.player_id, player);
      }
      throw error;
    }
  }

  #remove(playerId: string, method: string, suffix: string, body?: object): Promise<Session> {
    return this.inTurn(async () => {
      this.#roster.delete(playerId);
      try {
        return await this.change(method, suffix, body);
      } catch (error) {
        this.#drifted ||= !isRefusal(error);
        throw error;
      }
    });
  }

  #remember({ player_id, display_name, team, attributes }: Seat): void {
    this.#roster.set(player_id, { player_id, display_name, team, attributes });
  }

  async #createAgain(): Promise<void> {
    if (!this.open) return;
    const { attributes, private_attributes, state, standby, pool } = this.session;
    const body = { ...this.#settings, attributes, private_attributes, leave_current: undefined, with_party: undefined };
    // The key outlives this call, or a reply that is lost would leave a second session behind.
    const call = { method: "POST", path: "/v1/sessions", body, idempotencyKey: this.#createKey, once: true };
    const reply = await this.connection.send<Session>(call);
    this.#createKey = newIdempotencyKey();
    this.#drifted = true;
    if (state === "in_progress") this.#owed = { suffix: "/start" };
    if (standby) this.#owed = { suffix: "/standby", body: { pool } };
    this.replace(reply.body);
  }

  async #repair(): Promise<void> {
    if (!this.open) return;
    await this.#catchUp();
    if (!this.#drifted) return;
    const players = [...this.#roster.values()];
    try {
      const reply = await this.connection.write<SeatsReply>("PUT", `${this.path}/players`, { players });
      this.#drifted = false;
      this.accept(reply.session);
    } catch (error) {
      if (isRefusal(error) && error.code !== "session_not_found") await this.#dropRefused();
      throw error;
    }
  }

  /** A roster is taken whole or not at all, so one banned player would block every repair. */
  async #dropRefused(): Promise<void> {
    for (const [id, player] of [...this.#roster]) {
      try {
        await this.#register(player);
      } catch (error) {
        if (!isRefusal(error)) return;
        this.#roster.delete(id);
      }
    }
  }
}

function registered(session: Session): Seat[] {
  return session.players?.filter((seat) => seat.status === "registered") ?? [];
}

/** A session that somebody destroyed or replaced is meant to be gone. */
function wasLost(error: unknown): boolean {
  return isRefusal(error) && error.code === "session_not_found" && (error.details.reason ?? "expired") === "expired";
}
