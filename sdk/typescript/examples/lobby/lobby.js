// A lobby: a list of open games, rooms with a code, and ready flags. `?url=` says where Muster is.

import { Client, HostedSession } from "muster-sdk";

/** @import { LiveSession, Session } from "muster-sdk" */

const LIST_EVERY_MS = 2000;
const url = new URLSearchParams(location.search).get("url") ?? "http://127.0.0.1:8080";

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Players' text only ever becomes text nodes.
 * @param {string} tag
 * @param {(string | Node)[]} children
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {"sign-in" | "browser" | "room"} shown */
function show(shown) {
  for (const id of ["sign-in", "browser", "room"]) element(id).hidden = id !== shown;
}

/** @param {Error | undefined} error */
function complain(error) {
  element("problem").textContent = error?.message ?? "";
}

/** @param {Promise<unknown>} work */
function attempt(work) {
  complain(undefined);
  work.catch(complain);
}

/**
 * @param {string} id
 * @param {(text: string) => Promise<unknown>} action
 */
function onSubmit(id, action) {
  element(id).onsubmit = (event) => {
    event.preventDefault();
    attempt(action(element(id).querySelector("input")?.value ?? ""));
  };
}

class Lobby {
  #client;
  #me;
  #listed = "";

  /**
   * @param {Client} client
   * @param {string} me
   */
  constructor(client, me) {
    this.#client = client;
    this.#me = me;
    onSubmit("create", async (name) => {
      const settings = { name, public_slots: 4, code_length: 6, allow_join_in_progress: false };
      this.#enter(await client.host({ ...settings, on_host_leave: "migrate", leave_current: true }));
    });
    onSubmit("enter", async (code) => this.#enter(await client.joinByCode(code, { leave_current: true })));
  }

  async browse() {
    show("browser");
    for (;;) {
      if (!element("browser").hidden) await this.#list().catch(complain);
      await new Promise((resolve) => setTimeout(resolve, LIST_EVERY_MS));
    }
  }

  async #list() {
    const { items } = await this.#client.search({ sort: ["-player_count"] });
    // Redrawing a list that has not changed would take the focus from its buttons.
    const versions = items.map((listing) => `${listing.id} ${listing.version}`).join();
    if (versions !== this.#listed) element("listings").replaceChildren(...items.map((listing) => this.#row(listing)));
    this.#listed = versions;
  }

  /** @param {Session} listing */
  #row(listing) {
    const join = make("button", "Join");
    join.onclick = () =>
      attempt(this.#client.join(listing.id, { leave_current: true }).then((seat) => this.#enter(seat)));
    return make("li", make("span", listing.name), `${listing.player_count}/${listing.public_slots}`, join);
  }

  /** @param {LiveSession} room */
  #enter(room) {
    const hosted = room instanceof HostedSession ? room : undefined;
    const unsubscribe = room.subscribe((session) => {
      this.#draw(session);
      if (hosted || session.host.id !== this.#me) return;
      unsubscribe();
      attempt(
        this.#client
          .resumeHosting(session.id)
          .then((promoted) => this.#enter(promoted))
          .finally(() => room.close()),
      );
    });
    room.closed.then((refusal) => {
      if (!refusal) return;
      complain(refusal);
      show("browser");
    });
    element("ready").onchange = () =>
      attempt(room.updatePlayer("me", { attributes: { ready: element("ready").checked } }));
    element("start").onclick = () => hosted && attempt(hosted.start());
    element("leave").onclick = () => attempt(room.leave().finally(() => show("browser")));
    element("ready").checked =
      room.session.players?.find((seat) => seat.player_id === this.#me)?.attributes.ready === true;
    this.#draw(room.session);
    show("room");
  }

  /** @param {Session} session */
  #draw({ name, code, host, state, players = [] }) {
    const rows = players.map((seat) => {
      const label = `${seat.display_name ?? "Guest"}${seat.player_id === host.id ? " (host)" : ""}`;
      return make("li", make("span", label), seat.attributes.ready ? "ready" : "waiting");
    });
    element("title").textContent = name;
    element("code").textContent = code ?? "none";
    element("players").replaceChildren(...rows);
    element("status").textContent = state === "in_progress" ? "The game has started." : "";
    element("start").hidden = host.id !== this.#me || state === "in_progress";
    element("start").disabled = !players.every((seat) => seat.attributes.ready);
  }
}

onSubmit("sign-in", async (displayName) => {
  // Kept for this tab only, so that two tabs are two players. A game would use localStorage.
  const deviceSecret = sessionStorage.getItem("deviceSecret") ?? undefined;
  const client = new Client({ url, credential: { guest: { deviceSecret, displayName } } });
  const me = await client.signIn();
  sessionStorage.setItem("deviceSecret", me.deviceSecret ?? "");
  await new Lobby(client, me.playerId).browse();
});
