// A real `muster dev` on a free port, with data of its own.

import { chmod, mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Program } from "./program.mjs";

export const POLL_INTERVAL_SECS = 2;

export class Muster {
  #dir;
  #program;

  static async start() {
    const muster = new Muster();
    muster.#dir = await mkdtemp(join(tmpdir(), "muster-sdk-"));
    // Under root, Postgres runs as another user, who has to reach its folder.
    await chmod(muster.#dir, 0o755);
    muster.port = await freePort();
    muster.url = `http://127.0.0.1:${muster.port}`;
    await muster.resume();
    return muster;
  }

  async resume() {
    const flags = ["--data-dir", join(this.#dir, "data"), "--listen", `127.0.0.1:${this.port}`];
    this.#program = new Program(process.env.MUSTER_BIN, ["dev", ...flags, "--poll-interval", `${POLL_INTERVAL_SECS}`]);
    [, this.serverKey] = await this.#program.prints(/export KEY=(\S+)\n/);
    [, this.adminKey] = await this.#program.prints(/export ADMIN_KEY=(\S+)\n/);
  }

  stop() {
    return this.#program.stop("SIGTERM");
  }

  async remove() {
    await this.stop();
    await rm(this.#dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A call by the admin that goes through no SDK. Gives the reply's body, which may be an error. */
  async admin(method, path, body) {
    const headers = { Authorization: `Bearer ${this.adminKey}` };
    return (await fetch(this.url + path, { method, headers, body: JSON.stringify(body) })).json();
  }
}

/** Serves on a free loopback port, and gives the URL. */
export async function serve(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

async function freePort() {
  const server = createServer();
  const { port } = new URL(await serve(server));
  await new Promise((resolve) => server.close(resolve));
  return Number(port);
}
