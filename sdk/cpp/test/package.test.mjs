// The SDK as a user meets it: installed with CMake, and in its examples. Usage: node package.test.mjs BUILD_DIR

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { Muster } from "../../conformance/muster.mjs";
import { Program } from "../../conformance/program.mjs";
import { emptyProject } from "../../conformance/readme.mjs";

const build = resolve(process.argv[2]);
const muster = await Muster.start();
after(() => muster.remove());

const ROUND = "found Example arena\nwelcome Visitor\nstarted\nended\n";
const listings = async () => (await muster.admin("GET", "/v1/sessions")).items;

async function dedicatedServer(t) {
  const server = new Program(join(build, "dedicated_server"), [muster.url, muster.serverKey]);
  t.after(() => server.stop("SIGKILL"));
  const [, port] = await server.prints(/listed at 127.0.0.1:(\d+)\n/);
  return Object.assign(server, { port: Number(port) });
}

test("the library installs, and an empty project runs the README's first example", async (t) => {
  const project = await emptyProject(t, join(import.meta.dirname, ".."));
  await project.run("cmake", ["--install", build, "--prefix", "installed"]);
  await project.save("CMakeLists.txt", "cmake");
  await project.save("example.cpp", "cpp");
  // The library under test was built with the sanitizer.
  const flags = "-DCMAKE_CXX_FLAGS=-fsanitize=address";
  await project.run("cmake", ["-B", "build", `-DCMAKE_PREFIX_PATH=${project.dir}/installed`, flags]);
  await project.run("cmake", ["--build", "build"]);
  await project.assertExampleRuns(muster, "build/example", []);
});

test("a client finds the example server, plays a round over UDP and leaves", async (t) => {
  const server = await dedicatedServer(t);
  const [{ id }] = await listings();
  assert.equal(await Program.run(join(build, "game_client"), [muster.url]), `${ROUND}goodbye\nleft\n`);
  assert.equal(await server.stop("SIGINT"), 0, server.output);

  const { items } = await muster.admin("GET", `/v1/sessions/${id}/events`);
  assert.deepEqual(
    items.map((event) => event.type.split(".")[1]),
    ["created", "joined", "registered", "started", "ended", "left", "destroyed"],
  );
});

test("the example server turns away a made-up seat token", async (t) => {
  const server = await dedicatedServer(t);
  const socket = createSocket("udp4");
  t.after(() => socket.close());
  socket.send("hello made-up", server.port, "127.0.0.1");
  assert.equal(`${(await once(socket, "message"))[0]}`, "refused invalid_seat_token");
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`a client sees the example server go away on ${signal}`, async (t) => {
    const server = await dedicatedServer(t);
    const client = new Program(join(build, "game_client"), [muster.url, "--stay"]);
    t.after(() => client.stop("SIGKILL"));
    await client.prints(/staying\n/);
    await server.stop(signal);
    await client.prints(/gone\n/);
    assert.deepEqual([await client.exitCode, client.output], [0, `${ROUND}staying\nthe server has gone\n`]);
    assert.deepEqual(await listings(), []);
  });
}

test("anything may be destroyed at any time", () =>
  Program.run(join(build, "lifetimes"), [muster.url, muster.serverKey]));
