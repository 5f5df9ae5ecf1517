// Runs in each thread of a trial's process, before any of the project's code.
// The order stays in closures, so a control looks like a mutant.
"use strict";

const fs = require("node:fs");
const threads = require("node:worker_threads");

/**
 * @typedef {{Secret: string, Names: string[], Stem: string, At: {Line: number, Column: number} | null,
 *   Company: boolean, Mutant: number, Observe: boolean, Switch: string, Rewritten: Record<string, string>}} Order
 * @typedef {(record: object) => void} Report
 */

const ORDERS = 3;
const REPORTS = 4;
const { writeSync } = fs;
const { stringify } = JSON;

/** @returns {Order} */
function awaitOrder() {
  // What every test file needs is loaded while there is nothing else to do.
  require("node:test");
  require("node:assert");
  writeSync(REPORTS, "ready\n");
  const text = fs.readFileSync(ORDERS, "utf8");
  fs.closeSync(ORDERS);
  if (text === "") process.exit(0);
  return JSON.parse(text);
}

const { createSwitch } = require("./switch.cjs");
const { redirectReads, watchDetached, watchEscapes } = require("./reach.cjs");
const { select } = require("./select.cjs");

/** @type {Order} */
const order = threads.isMainThread ? awaitOrder() : threads.getEnvironmentData(__dirname);
const { getEnvironmentData } = threads;
threads.setEnvironmentData(__dirname, order);
threads.getEnvironmentData = (key) => (key === __dirname ? undefined : getEnvironmentData(key));

/** @type {Report} */
const report = (record) => void writeSync(REPORTS, `\n${order.Secret}${stringify(record)}\n`);

Object.defineProperty(globalThis, order.Switch, { value: createSwitch(order, report) });
redirectReads(() => order, report);
watchDetached(report);
if (order.Observe) watchEscapes(report, () => true);
if (threads.isMainThread) select(order, report);
