// From whatever a complaint names (a session's id or name, its host, a player's id) to the page that explains it.

import { call, fitsInPath, optional } from "../api.js";
import { h } from "../dom.js";
import { count, literal } from "../format.js";
import { go, href, param } from "../location.js";
import { box, card, heading, table } from "../ui/layout.js";
import { empty, loaded } from "../ui/states.js";
import { foreign, muted, occupancy, playerLink, sessionBadges, sessionLink, twoLines, when } from "../ui/values.js";
import { carriedQuestion } from "./diagnosis.js";
import { EXTRAS } from "./sessions.js";

const TYPES_SEARCHED = 8;
const SHOWN_PER_TYPE = 20;

/** A search covers one type, so this asks once for each of the commonest. @param {string} text @param {AbortSignal} signal */
async function sessionsNamed(text, signal) {
  const { by_type } = await call("get", "/v1/overview", {}, { signal });
  const quoted = literal(text);
  const filter = `name contains ${quoted} or host.name contains ${quoted} or host.id = ${quoted} or instance = ${quoted}`;
  const query = { filter, include: Object.keys(EXTRAS).join(), limit: SHOWN_PER_TYPE };
  const pages = await Promise.all(
    by_type
      .slice(0, TYPES_SEARCHED)
      .map(({ value }) => call("get", "/v1/sessions", { ...query, type: value }, { signal })),
  );
  return { items: pages.flatMap(({ items }) => items), total: pages.reduce((sum, { total }) => sum + total, 0) };
}

/** What `text` is the id of. History also knows those that are gone. @param {string} text @param {AbortSignal} signal */
async function identified(text, signal) {
  if (!fitsInPath(text)) return {};
  /** Text that can't be an id is refused, which only means that it names nothing. @template T @param {Promise<T>} reply */
  const known = (reply) => optional(reply).catch((error) => (error.status === 400 ? null : Promise.reject(error)));
  const latest = { order: "newest", limit: 1 };
  const [session, sessionEvents, playerEvents] = await Promise.all([
    known(call("get", "/v1/sessions/{id}", { id: text }, { signal })),
    known(call("get", "/v1/sessions/{id}/events", { id: text, ...latest }, { signal })),
    known(call("get", "/v1/players/{player_id}/events", { player_id: text, ...latest }, { signal })),
  ]);
  return { isSession: Boolean(session ?? sessionEvents?.items[0]), lastSeen: playerEvents?.items[0]?.at };
}

/** @param {Api.Session[]} sessions */
function matches(sessions) {
  return table(sessions, ({ id }) => id, [
    {
      title: "Name",
      cell: ({ id, name, host }) => twoLines(sessionLink(id, name, carriedQuestion()), foreign(host.name || host.id)),
    },
    { title: "Type", kind: "minor", cell: ({ type }) => type },
    { title: "State", cell: (session) => box("row", sessionBadges(session)) },
    { title: "Players", cell: occupancy },
    { title: "Created", kind: "minor number", cell: ({ created_at }) => when(created_at) },
  ]);
}

/** @type {import("../page.js").View} */
export function findPage(page) {
  const named = page.watch((signal) => sessionsNamed(param("q"), signal), 10_000);
  const ids = page.watch(async (signal) => {
    const found = await identified(param("q"), signal);
    if (found.isSession && !signal.aborted) go(href(["sessions", param("q")], carriedQuestion()), "replace");
    return found;
  }, 10_000);
  const nothing = () =>
    empty(
      "search",
      "No live session has that name or host",
      "A session that is gone can still be found by its id, or in the history of one of its players.",
    );
  return () => ({
    title: "Find",
    content: [
      heading(["Results for “", foreign(param("q")), "”"], {}),
      card(
        "Sessions",
        loaded(named, ({ items }) => (items.length > 0 ? matches(items) : nothing())),
        named.data && `${count(named.data.total)} found`,
      ),
      card(
        "Player",
        loaded(ids, ({ lastSeen }) =>
          box(
            "padded",
            h(
              "div",
              {},
              playerLink(param("q")),
              muted(lastSeen ? [" · last active ", when(lastSeen)] : " · no recent history under this id"),
            ),
          ),
        ),
      ),
    ],
  });
}
