// The part that Jest's and Vitest's workers share. A worker runs one trial after
// another, and its orders stay in closures, so a control looks like a mutant.
"use strict";

const { ChildProcess } = require("node:child_process");
const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const threads = require("node:worker_threads");
const { watchEscapes } = require("./reach.cjs");

const MAX_TEXT = 8000;
const { parse, stringify } = JSON;
const address = process.env.LATTICE_TRIAL_SOCKET;
delete process.env.LATTICE_TRIAL_SOCKET;

/**
 * @typedef {import("./trial.cjs").Order & {Launch: number}} Order
 * @typedef {{Line: number, Column: number}} Position
 * @typedef {{report: import("./trial.cjs").Report, next(): Promise<Order>, unwatched<T>(work: () => T): T}} Shim
 */

/** @param {import("./trial.cjs").Report} report */
function watchChildren(report) {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (/** @type {object} */ options) {
    const code = spawn.call(this, options);
    const { pid } = this;
    if (pid) {
      report({ Child: pid });
      this.once("exit", () => report({ Gone: pid }));
    }
    return code;
  };
  threads.Worker = new Proxy(threads.Worker, {
    construct(...args) {
      report({ Spawned: true });
      return Reflect.construct(...args);
    },
  });
}

/**
 * @param {string} file
 * @returns {boolean} whether it is of an installed package other than Jest or Vitest
 */
exports.isInstalled = (file) => /\/node_modules\/(?!.*\/node_modules\/)(?!(@?vitest|vite|vite-node|@jest|jest-circus)\/)/.test(file);

/** @returns {Shim} */
exports.joinShim = function () {
  const socket = connect(address);
  const die = process.kill.bind(process, process.pid, "SIGKILL");
  socket.on("error", die).on("close", die).write(`${process.pid}\n`);
  const orders = createInterface({ input: socket })[Symbol.asyncIterator]();
  let secret = "";
  /** @type {import("./trial.cjs").Report} */
  const report = (record) => void socket.write(`${secret}${stringify(record)}\n`);
  let watching = true;
  /** @type {import("./trial.cjs").Report} */
  const watch = (record) => (watching || !record.Spawned ? report(record) : undefined);
  watchChildren(watch);
  // Jest and jsdom run the tests themselves in other realms.
  watchEscapes(watch, () => false);
  return {
    report,
    unwatched(work) {
      watching = false;
      try {
        return work();
      } finally {
        watching = true;
      }
    },
    async next() {
      /** @type {Order} */
      const order = parse((await orders.next()).value ?? die());
      secret = order.Secret;
      return order;
    },
  };
};

/**
 * Picks an order's tests from those that a file would run.
 * @template Test
 * @param {Order} order
 * @param {import("./trial.cjs").Report} report
 * @param {{test: Test, names: string[], position(): Position | undefined}[]} declared
 * @returns {{targets: Set<Test>, running: Set<Test>}}
 */
exports.pick = function ({ Names, At, Company }, report, declared) {
  const targets = declared
    .filter(({ names }) => stringify(names) === stringify(Names))
    .filter(({ position }, i) => {
      // Where the runner gives no place, the order tells tests with one title apart.
      const at = position() ?? { Line: 0, Column: i };
      if (At && (At.Line !== at.Line || At.Column !== at.Column)) return false;
      report({ Declared: at });
      return true;
    });
  const company = Company ? declared.slice(0, Math.max(0, declared.indexOf(targets[0]))) : [];
  const testsOf = (/** @type {typeof declared} */ entries) => new Set(entries.map(({ test }) => test));
  return { targets: testsOf(targets), running: testsOf([...company, ...targets]) };
};

/**
 * @param {string} Kind the kind of failure, by node's name for it
 * @param {unknown} thrown
 * @returns {object} a result, as ending.go reads it
 */
exports.failure = function (Kind, thrown) {
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "");
  const message = text(thrown) || text(thrown?.message);
  const timedOut = /^(Exceeded timeout of |(Test|Hook) timed out in )\d/.test(message);
  return {
    Kind: timedOut ? "testTimeoutFailure" : Kind,
    Summary: timedOut ? message.slice(0, MAX_TEXT) : "",
    // Vitest makes a bare copy of an error.
    Class: (typeof thrown === "object" && text(thrown?.constructor?.name).replace(/^Object$/, "")) || text(thrown?.name),
    Name: text(thrown?.name),
    Message: message.slice(0, MAX_TEXT),
    Operator: text(thrown?.operator),
    Stack: text(thrown?.stack).replace(message, "").slice(0, MAX_TEXT),
  };
};
