// The stretch of time that a page's charts cover.

import { call } from "../api.js";
import { amended, param } from "../location.js";
import { choices } from "./controls.js";

const DAY = "86400";

/** @type {[label: string, secs: string][]} */
const PERIODS = [
  ["15m", "900"],
  ["1h", "3600"],
  ["6h", "21600"],
  ["24h", DAY],
];

const chosen = () => param("period") || DAY;

/** @param {import("../page.js").Page} page */
export function watchSamples(page) {
  return page.watch((signal) => call("get", "/v1/overview/samples", { period_secs: chosen() }, { signal }), 5000);
}

export function periodChoice() {
  return choices(
    "segments",
    "Period",
    PERIODS.map(([label, period]) => [label, amended({ period }), period === chosen()]),
  );
}
