// Runs trials as one of Jest's own workers would run test files.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { namesOf, positionOf, watchingRuntime } = require("./circus.cjs");
const { isProjectScript } = require("./reach.cjs");
const { failure, isInstalled, joinShim, pick } = require("./resident.cjs");
const { createSwitch } = require("./switch.cjs");

/**
 * @typedef {import("./circus.cjs").Test} Test
 * @typedef {import("./resident.cjs").Order} Order
 */

const { next, report, unwatched } = joinShim();
/** @type {Order} */
let order;

/** Rewritten code keeps its behaviour, but would not pass ts-jest's type check. */
function silenceTypeErrors() {
  const load = Module._load;
  Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    const loaded = load.call(this, request, ...rest);
    const prototype = request.endsWith("/config-set") ? loaded.ConfigSet?.prototype : undefined;
    if (prototype?.shouldReportDiagnostics && !Object.hasOwn(prototype, "silenced")) {
      const resolve = prototype._resolveTsConfig;
      prototype.silenced = true;
      prototype.shouldReportDiagnostics = () => false;
      prototype._resolveTsConfig = function (/** @type {unknown[]} */ ...args) {
        const parsed = resolve.apply(this, args);
        parsed.options.noEmitOnError = false;
        return parsed;
      };
    }
    return loaded;
  };
}

/** @param {Record<string, (file: string, options: object, source: string) => unknown>} transformer */
function serveRewritten(transformer) {
  for (const name of ["transform", "transformAsync"]) {
    const transform = transformer[name].bind(transformer);
    transformer[name] = (file, options, source) => {
      if (order.Observe && isProjectScript(file)) report({ Loaded: file });
      if (order.Observe && isInstalled(file)) report({ Installed: true });
      const served = order.Rewritten[file] ? readFileSync(order.Rewritten[file], "utf8") : source;
      // A compiler's own threads and processes run none of the code.
      return unwatched(() => transform(file, options, served));
    };
  }
}

/**
 * @param {import("./circus.cjs").Block | Test} entry
 * @returns {Test[]}
 */
const testsIn = (entry) => entry.children?.flatMap(testsIn) ?? [entry];

/**
 * @param {unknown} entry what was thrown, or that and the error that marks the declaration
 * @returns {unknown}
 */
const thrownOf = (entry) => (Array.isArray(entry) ? entry[0] : entry);

module.exports = watchingRuntime(({ global }, file, transformer) => {
  serveRewritten(transformer);
  Object.defineProperty(global, order.Switch, { value: createSwitch(order, report) });
  /** @type {Set<Test>} */
  let targets = new Set();
  const inSetUp = new Set();
  return ({ name, test, hook, error }, state) => {
    if (name === "run_start") {
      const tests = testsIn(state.rootDescribeBlock);
      const picked = pick(order, report, tests.map((one) => ({ test: one, names: namesOf(one), position: () => positionOf(one, file) })));
      for (const other of tests) if (!picked.running.has(other)) other.mode = "skip";
      targets = picked.targets;
      // A retry would hide that a test is flaky.
      global[Symbol.for("RETRY_TIMES")] = 0;
    } else if (name === "test_started" && targets.has(test)) {
      report({ Started: true });
    } else if (name === "hook_failure" && hook.type.startsWith("before")) {
      inSetUp.add(error);
    } else if (name === "run_finish") {
      for (const { status, failing, errors } of targets) {
        const thrown = [...errors, ...state.unhandledErrors].map(thrownOf);
        if (status !== "done" || failing) report({ Result: { Skipped: true } });
        else if (thrown.length === 0) report({ Result: { Passed: true } });
        else if (inSetUp.has(thrown[0])) report({ Result: failure("hookFailed", thrown[0]) });
        // After a crash, expect.assertions fails too, and shows nothing more.
        else report({ Result: failure("testCodeFailure", thrown[0]) });
      }
    }
  };
});

process.once("message", async (/** @type {import("./jest-host.cjs").Briefing} */ { testWorker, globalConfig, tests, serializableResolvers }) => {
  silenceTypeErrors();
  const { setup, worker } = require(testWorker);
  await setup({ serializableResolvers });
  const configs = new Map(serializableResolvers.map(({ config }) => [config.id, { ...config, runtime: __filename }]));
  for (;;) {
    order = await next();
    const { path, id } = tests[order.Launch];
    await worker({ config: configs.get(id), globalConfig, path, context: {} }).catch((error) => report({ Uncaught: failure("", error).Message }));
    report({ Done: true });
  }
});
