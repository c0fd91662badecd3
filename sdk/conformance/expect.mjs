// Assertions that hold in every language, on a busy machine too.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** Waits for `look` to give something truthy, and gives it. */
export async function until(look, patienceMs = 30_000) {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const seen = await look();
    if (seen) return seen;
    assert.ok(performance.now() < deadline, `never held: ${look}`);
    await sleep(25);
  }
}

/** `actual` has all that `expected` has. Languages differ in how they print times and empty collections. */
export function assertHas(actual, expected, path = "value") {
  if (typeof expected === "object") {
    if (Array.isArray(expected)) assert.equal(actual?.length ?? 0, expected.length, `length of ${path}`);
    for (const [key, value] of Object.entries(expected)) assertHas(actual?.[key], value, `${path}.${key}`);
  } else if (/^\d{4}-\d\d-\d\dT/.test(expected)) {
    assert.equal(Date.parse(actual), Date.parse(expected), path);
  } else {
    assert.equal(actual, expected, `${path} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
  }
}

/** The call fails with this code. Gives the error. */
export async function assertFails(call, code) {
  const error = await call.then(
    (value) => assert.fail(`expected ${code}, got ${JSON.stringify(value)}`),
    (error) => error,
  );
  assert.equal(error.code, code, error.message);
  return error;
}

/** Only lower bounds are asserted, since a busy machine may stretch any delay. */
export function assertGap(earlier, later, atLeastMs) {
  const gap = later - earlier;
  assert.ok(gap >= atLeastMs, `came after ${Math.round(gap)} ms, sooner than ${atLeastMs} ms`);
}
