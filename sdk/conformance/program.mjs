// A child process whose output a test reads.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { until } from "./expect.mjs";

// Exiting in order ends the programs that are still running.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export class Program {
  output = "";
  #child;
  #ended = false;

  constructor(command, args = [], options = {}) {
    this.#child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        this.output += text;
      });
    }
    const kill = () => this.#child.kill("SIGKILL");
    process.on("exit", kill);
    this.exitCode = once(this.#child, "close").then(([code]) => {
      this.#ended = true;
      process.off("exit", kill);
      return code;
    });
  }

  /** Runs a command that has to succeed, and gives its output. */
  static async run(command, args, options) {
    const program = new Program(command, args, options);
    assert.equal(await program.exitCode, 0, `${command} ${args.join(" ")}:\n${program.output}`);
    return program.output;
  }

  async prints(pattern) {
    await until(() => this.#ended || pattern.test(this.output), 60_000);
    assert.match(this.output, pattern);
    return this.output.match(pattern);
  }

  stop(signal) {
    this.#child.kill(signal);
    return this.exitCode;
  }
}
