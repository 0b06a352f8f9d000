// Builds and runs the games in games/. They need `cc`, `mcs` and `mono`, and a `libbt_c` with the
// debug feature in the `deps` beside `bt`, where `cargo test` leaves it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "bt-games-"));
after(() => rmSync(folder, { recursive: true }));
const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: "utf8" });
const library = join(dirname(run("sh", "-c", "command -v bt").trim()), "deps");
const bind = (...flags) => run("bt", "bind", path("games/guard.bt"), ...flags);

/** Each builds a game, and gives the command that runs it. */
const BUILDS = {
  C() {
    bind("--lang", "c", "--output", "guard.h");
    const includes = [".", path("../../bindings/c/include"), path("../../bindings/c/tests")];
    const flags = ["-Wall", "-Werror", "-DBT_DEBUG", ...includes.map((it) => `-I${it}`)];
    run("cc", ...flags, path("games/game.c"), `-L${library}`, "-lbt_c", "-o", "game");
    return [join(folder, "game")];
  },
  "C#"() {
    bind("--lang", "csharp", "--managed", "--output", "GuardTree.cs");
    const runtime = `-recurse:${path("../../bindings/csharp/Runtime")}/*.cs`;
    const flags = ["-codepage:utf8", "-warnaserror", "-unsafe", "-define:BT_DEBUG", runtime];
    run("mcs", ...flags, path("games/Game.cs"), "GuardTree.cs", "-out:Game.exe");
    return ["mono", join(folder, "Game.exe")];
  },
};
const commands = {};

/** Runs a game for the length of a test, and gives it `orders` at once. */
export async function play(t, orders, { language = "C", address = "127.0.0.1:0" } = {}) {
  const [command, ...args] = (commands[language] ??= BUILDS[language]());
  const child = spawn(command, [...args, address], {
    cwd: folder,
    env: { ...process.env, LD_LIBRARY_PATH: library },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exit = once(child, "exit");
  const stop = () => (child.kill("SIGKILL"), exit);
  t.after(stop);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const answer = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error("the game has ended");
    return Number(value);
  };
  const port = await answer();
  /** The game ticks after each order. It gives the answer to the last. */
  async function tell(...orders) {
    let last;
    for (const order of orders) {
      child.stdin.write(`${order}\n`);
      last = await answer();
    }
    return last;
  }
  await tell(...orders);
  return {
    address: `127.0.0.1:${port}`,
    child,
    stop,
    tell,
    recording: (key) => tell(`save ${key}`).then(() => readFileSync(join(folder, "bug.btr"))),
  };
}

/** Listens on a free port until `close`, or the end of the test. */
export async function serve(t, onConnection) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => socket.destroy()));
    onConnection(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    sockets.forEach((socket) => socket.destroy());
    return new Promise((resolve) => server.close(resolve));
  };
  t.after(close);
  return { address: `127.0.0.1:${server.address().port}`, close };
}
