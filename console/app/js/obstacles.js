// What stands between a player and a session. Trying the join would seat them, so this reads the same
// facts in the same order; a test holds it to what a real join answers.

/**
 * @typedef {object} Obstacle
 * @property {string} code The `error_code` that a join gets.
 * @property {string} desc
 * @property {boolean} certain False when it depends on something that only the player's game knows.
 */

/**
 * @typedef {object} Joiner
 * @property {string} id
 * @property {Api.Ban | null} ban
 * @property {Api.PlayerSessions} list
 */

/** Two spellings of one UUID are one player. @param {string} id */
function canonical(id) {
  const digits = id.replace(/^{(.*)}$/, "$1").replaceAll("-", "");
  return /^[0-9a-f]{32}$/i.test(digits) ? digits.toLowerCase() : id;
}

/** @param {string} id @param {string | undefined} player */
function names(id, player) {
  return player !== undefined && canonical(id) === canonical(player);
}

/** @param {Api.Session} session @param {string | undefined} player */
export function seatOf(session, player) {
  return session.players?.find((seat) => names(seat.player_id, player));
}

/** @param {Api.Session} session @param {string | undefined} player */
export function hosts({ host }, player) {
  return host.kind === "player" && names(host.id, player);
}

/** Search leaves out a player's own sessions. @param {Api.Session} session @param {string | undefined} player */
export function isOwn(session, player) {
  return seatOf(session, player) !== undefined || hosts(session, player);
}

/** @param {Api.Session} session */
function closure(session) {
  if (session.stale) return "Its host has stopped sending heartbeats, so it takes no newcomers.";
  if (session.standby) return "It is on standby in a server pool, and takes players only from the matchmaker.";
  if (session.locked) return "It is locked.";
  if (session.state === "in_progress" && !session.allow_join_in_progress)
    return "It is in progress, and does not allow joins in progress.";
  return false;
}

/**
 * Everything that would refuse a join, first refusal first.
 * @param {Api.Session} session
 * @param {Joiner | undefined} player Without one, any stranger.
 * @param {string} build The game's build, if it is known.
 * @returns {Obstacle[]}
 */
export function obstacles(session, player, build) {
  const seat = seatOf(session, player?.id);
  const invited = session.invites?.some((invite) => names(invite.player_id, player?.id)) ?? false;
  const stranger = !seat && !invited;
  const room = session.open_public_slots + (invited ? session.open_private_slots : 0);
  const ofType = Object.values(player?.list.sessions ?? {}).find(
    ({ type }) => type.toLowerCase() === session.type.toLowerCase(),
  );
  const current = ofType?.session_ids.find((id) => id !== session.id);
  const bound = current && seat?.status !== "reserved" && !player?.list.expanded?.[current]?.stale;

  /** @param {string} code @param {unknown} applies @param {string} desc */
  const will = (code, applies, desc) => (applies ? [{ code, desc, certain: true }] : []);
  /** @param {string} code @param {unknown} applies @param {string} desc */
  const may = (code, applies, desc) => (applies ? [{ code, desc, certain: false }] : []);
  return [
    will(
      "banned",
      player?.ban,
      `They are banned from the whole service${player?.ban?.reason ? `: ${player.ban.reason}` : "."}`,
    ),
    may("session_not_found", session.lan, "It is a LAN session: they must be on the host's network."),
    will(
      "banned",
      session.bans?.some((id) => names(id, player?.id)),
      "They are banned from this session.",
    ),
    may(
      "forbidden",
      !session.allow_guests && !hosts(session, player?.id),
      "It allows no guests: they must be signed in with an account.",
    ),
    will(
      "build_mismatch",
      session.build && build && build !== session.build,
      `It needs build ${session.build}, and they have ${build}.`,
    ),
    may("build_mismatch", session.build && !build, `Their game must be build ${session.build}.`),
    will("session_closed", !seat && closure(session), closure(session) || ""),
    will(
      "invite_required",
      stranger && session.public_slots === 0,
      "It has only private slots, which need an invitation or the join code.",
    ),
    may("wrong_password", stranger && session.has_password, "They must send the password."),
    will(
      "already_in_session",
      bound,
      `They are in another ${session.type} session. They must leave it, or join with leave_current.`,
    ),
    will(
      "session_full",
      !seat && room === 0 && (invited || session.public_slots > 0),
      `Every ${invited ? "" : "public "}slot is taken.`,
    ),
  ].flat();
}
