// One player: where they are, what they wait for, and what has happened to them.

import { call, optional } from "../api.js";
import { h } from "../dom.js";
import { count, dateTime } from "../format.js";
import { go, href } from "../location.js";
import { seatOf } from "../obstacles.js";
import { button, copyable, field, form, input, select, submit } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { historyCard, RECENT } from "../ui/history.js";
import { box, card, heading, table } from "../ui/layout.js";
import { empty, loaded, notice } from "../ui/states.js";
import { report } from "../ui/toast.js";
import { badge, foreign, muted, occupancy, playerLink, sessionBadges, sessionLink, twoLines } from "../ui/values.js";
import { loadTicket, ticketCard } from "./ticket.js";

/** @import { Page, View } from "../page.js" */

/** @type {[hours: string, label: string][]} */
const BAN_LENGTHS = [
  ["1", "An hour"],
  ["24", "A day"],
  ["168", "A week"],
  ["720", "30 days"],
  ["", "Until it is lifted"],
];

/** @param {Page} page */
function banButton(page) {
  const ban = () =>
    ask({
      title: ["Ban ", foreign(page.id), "?"],
      text: "They lose their seats and their ticket, and every call that they make is refused.",
      fields: [field("Reason", input("reason")), field("For", select({ name: "hours" }, BAN_LENGTHS, "24"))],
      action: "Ban player",
      danger: true,
      run: ({ reason, hours }) => {
        const until = hours ? new Date(Date.now() + Number(hours) * 3_600_000) : undefined;
        return call("put", "/v1/players/{player_id}/ban", { player_id: page.id }, { body: { reason, until } });
      },
      done: "Banned the player",
      after: () => page.refresh(),
    });
  return button("Ban", ban, { class: "button danger" });
}

/** @param {Page} page @param {Api.Ban} ban */
function banNotice(page, { reason, until }) {
  const lift = () =>
    report(call("delete", "/v1/players/{player_id}/ban", { player_id: page.id }), "Lifted the ban").then(() =>
      page.refresh(),
    );
  return notice(
    "bad",
    until ? `Banned until ${dateTime(until)}` : "Banned until it is lifted",
    reason && foreign(reason),
    button("Lift ban", lift),
  );
}

/** @param {string} player @param {Api.PlayerSessions} list */
function sessionsTable(player, { sessions, expanded = {} }) {
  const rows = Object.values(sessions).flatMap(({ type, session_ids, reserved_sessions, pending_invites }) => [
    ...session_ids.map((id) => ({ id, type, status: "joined", by: undefined })),
    ...reserved_sessions.map((id) => ({ id, type, status: "reserved", by: undefined })),
    ...Object.entries(pending_invites).map(([id, invite]) => ({
      id,
      type,
      status: "invited",
      by: invite.inviting_player_id,
    })),
  ]);
  if (rows.length === 0) return empty("server", "In no session", "They hold no seat and have no invitation.");
  return table(
    rows.map((row) => ({ ...row, session: expanded[row.id] })),
    ({ id, status }) => id + status,
    [
      {
        title: "Session",
        cell: ({ id, type, session, by }) =>
          twoLines(sessionLink(id, session?.name, { player }), [type, by && [" · invited by ", playerLink(by)]]),
      },
      {
        title: "Seat",
        cell: ({ status, session }) =>
          badge((status === "joined" && session && seatOf(session, player)?.status) || status),
      },
      { title: "State", kind: "minor", cell: ({ session }) => session && box("row", sessionBadges(session)) },
      { title: "Players", cell: ({ session }) => session && occupancy(session) },
    ],
  );
}

/** @param {Api.Rating[]} ratings */
function ratingsTable(ratings) {
  if (ratings.length === 0) return empty("bracket", "Not rated yet");
  return table(ratings, ({ queue }) => queue, [
    { title: "Queue", kind: "prose", cell: ({ queue }) => queue },
    {
      title: "Rating",
      kind: "number",
      cell: ({ rating, uncertainty }) => [count(rating), muted(` ± ${count(uncertainty)}`)],
    },
    { title: "Matches", kind: "number", cell: ({ matches }) => count(matches) },
  ]);
}

/** @param {string} [player] Asked for, if it is not given. */
function complaint(player) {
  /** @param {import("../ui/controls.js").Values} values */
  const check = ({ q, player: id = player ?? "" }) => go(q ? href(["find"], { q, player: id }) : href(["players", id]));
  return form(
    { class: "padded" },
    check,
    box(
      "fields",
      !player &&
        field(
          "Player id",
          input("player", {
            class: "wide",
            required: true,
            autofocus: true,
            placeholder: "A Steam id, an Epic id, a UUID",
          }),
        ),
      field(
        "Session that they can't find or join",
        input("q", {
          class: "wide",
          required: Boolean(player),
          placeholder: player ? "Its name or id" : "Its name or id, if there is one",
        }),
      ),
      submit(player ? "Explain" : "Look up"),
    ),
  );
}

/** @type {View} */
export function playersPage() {
  return () => ({
    title: "Players",
    content: [
      heading("Players", {
        text: "Muster keeps no directory of accounts: a player is the id that your platform gave them.",
      }),
      card("Look up a player", complaint()),
      h(
        "p",
        { class: "muted" },
        "Without an id, open a ",
        h("a", { href: href(["sessions"]) }, "session"),
        " that they were in, and pick them from its roster or history.",
      ),
    ],
  });
}

/** @type {View} */
export function playerPage(page) {
  const player_id = page.id;
  const standing = page.watch(async (signal) => {
    const [list, ban] = await Promise.all([
      call("get", "/v1/players/{player_id}/sessions", { player_id, expand: "sessions" }, { signal }),
      optional(call("get", "/v1/players/{player_id}/ban", { player_id }, { signal })),
    ]);
    return { list, ban, ticket: list.ticket && (await loadTicket(list.ticket.id, signal)) };
  }, 2000);
  const ratings = page.watch(
    (signal) => call("get", "/v1/players/{player_id}/ratings", { player_id }, { signal }),
    10_000,
  );
  const events = page.watch(
    (signal) =>
      call("get", "/v1/players/{player_id}/events", { player_id, order: "newest", limit: RECENT }, { signal }),
    3000,
  );
  return () => {
    const { list, ban, ticket } = standing.data ?? {};
    const name = Object.values(list?.expanded ?? {})
      .map((session) => seatOf(session, player_id)?.display_name)
      .find(Boolean);
    return {
      title: name ?? player_id,
      content: [
        heading(foreign(name ?? player_id), {
          parent: ["Players", href(["players"])],
          badges: ban && badge("banned"),
          text: name && copyable(player_id, "player id"),
          actions: ban === null && banButton(page),
        }),
        ban && banNotice(page, ban),
        box(
          "with-aside",
          box(
            "stack",
            card(
              "Sessions",
              loaded(standing, ({ list }) => sessionsTable(player_id, list)),
            ),
            historyCard(events, "player"),
          ),
          box(
            "stack",
            card("Trouble with a session?", complaint(player_id)),
            list && ticketCard(ticket),
            card(
              "Ratings",
              loaded(ratings, ({ items }) => ratingsTable(items)),
            ),
          ),
        ),
      ],
    };
  };
}
