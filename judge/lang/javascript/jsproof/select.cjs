// Runs one test of a file, and reports how it ended. Node's own filters go by
// patterns that cannot tell equal titles apart, and differ between versions,
// so this works on the runner's objects, which an async hook is shown.
"use strict";

const { createHook } = require("node:async_hooks");
const { parse } = require("node:path");

const MAX_TEXT = 8000;
/** Where reporter.cjs cuts a name. */
const MAX_NAME = 16000;

/**
 * @typedef {Error & {failureType?: string, cause?: unknown}} Failure
 * @typedef {{name: string, parent: Test | null, loc?: {line: number, column: number}, hookType?: string,
 *   passed: boolean, skipped: boolean, isTodo: boolean, expectFailure?: unknown, error: Failure | null}} Test
 * @typedef {{name?: unknown, fn?: Function, parent: Test, loc?: [number, number, string], skip?: unknown}} Options
 */

/**
 * @param {Test} test
 * @returns {object} a result, as ending.go reads it
 */
function describe({ passed, skipped, isTodo, expectFailure, error }) {
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value.slice(0, MAX_TEXT) : "");
  let thrown = error?.cause;
  // t.waitFor gives up with the last failure of its condition.
  if (thrown?.message === "waitFor() timed out") thrown = thrown.cause;
  const stack = typeof thrown?.stack === "string" ? thrown.stack : "";
  return {
    Passed: passed,
    Skipped: Boolean(skipped || isTodo || expectFailure),
    Kind: text(error?.failureType),
    Summary: text(error?.message),
    Class: thrown instanceof Object ? text(thrown.constructor?.name) : "",
    Name: text(thrown?.name),
    Message: text(thrown?.message),
    Operator: text(thrown?.operator),
    // A message may quote the stack of another error.
    Stack: stack.replace(typeof thrown?.message === "string" ? thrown.message : "", "").slice(-MAX_TEXT),
  };
}

/**
 * @param {import("./trial.cjs").Order} order
 * @param {import("./trial.cjs").Report} report
 */
exports.select = function ({ Names, Stem, At, Company }, report) {
  /** @type {WeakMap<Test, number>} how many of the names lead to a test; all of them where whatever is below it runs */
  const depths = new WeakMap();
  /** @type {WeakSet<Test>} */
  const targets = new WeakSet();
  const exit = process.exit.bind(process);
  /** @type {number | undefined} the depth of the test that is being constructed */
  let pending;
  let found = false;
  let ended = false;

  /**
   * @param {new (options: Options) => Test} Factory
   * @param {Options} options
   * @returns {Test}
   */
  function create(Factory, options) {
    const { parent, loc = [0, 0, ""] } = options;
    const name = (typeof options.name === "string" && options.name) || options.fn?.name || "<anonymous>";
    const above = parent.parent === null ? 0 : depths.get(parent);
    const named = above !== undefined && Buffer.from(name.slice(0, MAX_NAME)).toString() === Names[above];
    const isLast = named && above === Names.length - 1;
    const isTarget = isLast && (!Stem || parse(loc[2]).name === Stem) && (!At || (At.Line === loc[0] && At.Column === loc[1]));
    const runs = isTarget || (named && !isLast) || above === Names.length || (Company && !found);
    // A suite declares its tests while it is being constructed.
    pending = named && !isLast ? above + 1 : Names.length;
    const test = new Factory(runs ? options : { __proto__: null, ...options, skip: true });
    if (isTarget && test.reportedType !== "suite") {
      found = true;
      targets.add(test);
      report({ Declared: { Line: loc[0], Column: loc[1] } });
    }
    return test;
  }

  /** @param {Record<string, Function>} prototype that of node's Test */
  function takeOver(prototype) {
    const { createSubtest, run, postRun } = prototype;
    prototype.createSubtest = function (/** @type {Function} */ Factory, /** @type {unknown[]} */ ...rest) {
      return createSubtest.call(this, new Proxy(Factory, { construct: (real, [options]) => create(real, options) }), ...rest);
    };
    prototype.run = function (/** @type {unknown[]} */ ...args) {
      if (targets.has(this)) report({ Started: true });
      const running = run.apply(this, args);
      // The root runs the last hooks. A failed test may leave a server open after them.
      if (this.parent === null && !this.hookType && ended) running.then(() => exit());
      return running;
    };
    prototype.postRun = function (/** @type {unknown[]} */ ...args) {
      if (targets.delete(this)) {
        ended = true;
        report({ Result: describe(this) });
      }
      return postRun.apply(this, args);
    };
  }

  let taken = false;
  createHook({
    init(_id, type, _trigger, test) {
      if (type !== "Test") return;
      if (!taken) takeOver(Object.getPrototypeOf(test));
      if (pending !== undefined) depths.set(test, pending);
      [taken, pending] = [true, undefined];
    },
  }).enable();
  process.on("uncaughtExceptionMonitor", (error) => report({ Uncaught: String(error?.message).slice(0, MAX_TEXT) }));
};
