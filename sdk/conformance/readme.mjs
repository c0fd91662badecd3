// An empty project outside the checkout, for trying an SDK as its README says to.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Program } from "./program.mjs";

export async function emptyProject(t, sdk) {
  const dir = await mkdtemp(join(tmpdir(), "muster-project-"));
  t.after(() => rm(dir, { recursive: true }));
  const readme = await readFile(join(sdk, "README.md"), "utf8");
  const run = (command, args, env) => Program.run(command, args, { cwd: dir, env: { ...process.env, ...env } });
  const block = (language) => readme.match(RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "ms"))[1];
  return {
    dir,
    run,
    /** Saves the README's first block in this language. */
    save: (file, language) => writeFile(join(dir, file), block(language)),
    /** Runs the example, which has to print what the README says it does. */
    async assertExampleRuns(muster, command, args) {
      assert.equal(await run(command, args, { URL: muster.url, KEY: muster.serverKey }), block("text"));
    },
  };
}
