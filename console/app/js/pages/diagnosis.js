// Why a player can't find or join a session. The question is in the URL, and the answer follows the session live.

import { call, optional } from "../api.js";
import { h } from "../dom.js";
import { words } from "../format.js";
import { amended, go, param } from "../location.js";
import { isOwn, obstacles, seatOf } from "../obstacles.js";
import { checkbox, field, form, input, submit } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { box, card } from "../ui/layout.js";
import { loaded } from "../ui/states.js";

/** @import { Joiner, Obstacle } from "../obstacles.js" */
/** @typedef {{ explanation?: Api.Explanation, player?: Joiner }} Findings */

const QUESTION = ["player", "build", "filter", "search_type", "slots", "include"];
const INCLUDES = { full: "full", closed: "closed", own: "their own" };

/** The question in this page's URL, to hand on to another. */
export function carriedQuestion() {
  return Object.fromEntries(QUESTION.map((name) => [name, param(name)]));
}

const includes = () => param("include").split(",");

/** @param {string} id @param {AbortSignal} signal @returns {Promise<Joiner>} */
async function joiner(id, signal) {
  const [ban, list] = await Promise.all([
    optional(call("get", "/v1/players/{player_id}/ban", { player_id: id }, { signal })),
    call("get", "/v1/players/{player_id}/sessions", { player_id: id, expand: "sessions" }, { signal }),
  ]);
  return { id, ban, list };
}

/** @param {string} id @param {AbortSignal} signal @returns {Promise<Findings>} */
export async function investigate(id, signal) {
  const session = await optional(call("get", "/v1/sessions/{id}", { id }, { signal }));
  const search = {
    explain: id,
    type: param("search_type") || session?.type,
    lan: session?.lan ? "true" : "",
    build: param("build"),
    filter: param("filter"),
    min_open_slots: param("slots"),
    include: [param("include"), session?.lan && "hidden"].filter(Boolean).join(),
    limit: 1,
  };
  const [{ explanation }, player] = await Promise.all([
    call("get", "/v1/sessions", search, { signal }),
    param("player") ? joiner(param("player"), signal) : undefined,
  ]);
  return { explanation, player };
}

/** Muster explains a search as the operator makes it; this adds what differs for the player. @param {Api.Session} session @param {Findings} findings @returns {Obstacle[]} */
function unlistedBecause(session, { explanation, player }) {
  const reasons = (explanation?.reasons ?? []).map(({ code, desc }) => ({
    code,
    desc: `${desc.replace(/^(its?|the|you) /, words)}.`,
    certain: true,
  }));
  // The operator is seldom on a LAN session's network, so that search includes hidden sessions, and says nothing of these.
  const hidden = [
    session.stale && { code: "stale", desc: "Its host has stopped sending heartbeats.", certain: true },
    !session.advertise && { code: "not_advertised", desc: "Its advertise is false.", certain: true },
  ];
  return [
    player?.ban
      ? [
          {
            code: "banned",
            desc: "They are banned from the whole service, so their searches are refused.",
            certain: true,
          },
        ]
      : [],
    reasons,
    session.lan ? hidden.filter((reason) => reason !== false) : [],
    isOwn(session, player?.id) && !includes().includes("own")
      ? [{ code: "own", desc: "They host it or have a seat in it, and a search leaves those out.", certain: true }]
      : [],
    session.lan
      ? [
          {
            code: "other_network",
            desc: "It is a LAN session: they must search with lan=true, from the host's network.",
            certain: false,
          },
        ]
      : [],
    !session.allow_guests && !includes().includes("closed")
      ? [
          {
            code: "closed",
            desc: "It is not listed for guests: they must be signed in with an account.",
            certain: false,
          },
        ]
      : [],
  ].flat();
}

/** @param {string} name @param {Obstacle[]} found @param {{ yes: string, no: string, clear: string }} wording */
function verdict(name, found, { yes, no, clear }) {
  const refused = found.some(({ certain }) => certain);
  const tone = refused ? "bad" : found.length > 0 ? "warn" : "good";
  const reasons = found
    .toSorted((a, b) => Number(b.certain) - Number(a.certain))
    .map(({ code, desc, certain }) =>
      h("li", { class: certain && "certain" }, h("code", {}, certain ? code : `may be ${code}`), desc),
    );
  return h(
    "div",
    { class: `verdict ${tone}`, role: "status", "aria-label": name },
    icon(tone),
    h(
      "div",
      {},
      h("strong", {}, { bad: no, warn: `${yes}, on conditions`, good: yes }[tone]),
      h("ul", {}, reasons.length > 0 ? reasons : h("li", {}, clear)),
    ),
  );
}

/** @param {Api.Session} session @param {Findings} findings */
function verdicts(session, findings) {
  const seat = seatOf(session, findings.player?.id);
  const who = findings.player ? "This player" : "A stranger";
  return box(
    "halves",
    verdict("Finding it", unlistedBecause(session, findings), {
      yes: "Listed",
      no: "Not listed",
      clear: "This search finds it.",
    }),
    verdict("Joining it", obstacles(session, findings.player, param("build")), {
      yes: `${who} can join`,
      no: `${who} can't join`,
      clear: seat ? `They already hold a ${seat.status} seat.` : "Nothing is in the way.",
    }),
  );
}

/** @param {Api.Session} session */
function question(session) {
  /** @param {string} name @param {import("../dom.js").Props} props */
  const entry = (name, props) => input(name, { value: param(name), ...props });
  /** @param {import("../ui/controls.js").Values} values */
  const check = ({ player, build, filter, search_type, slots, ...ticked }) =>
    go(amended({ player, build, filter, search_type, slots, include: Object.keys(ticked).join() }));
  return form(
    { class: "stack" },
    check,
    box(
      "fields",
      field("Player id", entry("player", { class: "wide", placeholder: "Any stranger" })),
      field("Their build", entry("build", { placeholder: "Any" })),
      field("Their filter", entry("filter", { class: "mono wide", placeholder: "None" })),
      submit("Check"),
    ),
    h(
      "details",
      { class: "more", open: Boolean(param("slots") || param("include") || param("search_type")) },
      h("summary", {}, "More about their search"),
      box(
        "fields",
        field("Type", entry("search_type", { placeholder: session.type })),
        field("Open slots", entry("slots", { type: "number", min: 0, placeholder: 1 })),
        box(
          "toggles wide",
          Object.entries(INCLUDES).map(([name, label]) =>
            checkbox(`Includes ${label}`, { name, checked: includes().includes(name) }),
          ),
        ),
      ),
    ),
  );
}

/** @param {Api.Session} session @param {import("../page.js").Source<Findings>} findings */
export function diagnosisCard(session, findings) {
  return card(
    "Can a player find and join it?",
    box(
      "padded",
      loaded(findings, (found) => verdicts(session, found)),
      question(session),
    ),
  );
}
