// Runs an experiment in Vitest's main process, which compiles for the workers.
"use strict";

const { ChildProcess } = require("node:child_process");
const { host } = require("./host.cjs");
const { redirectReads } = require("./reach.cjs");
const { partsOf } = require("./vitest.cjs");

const OWN_POOLS = ["threads", "forks", "vmThreads", "vmForks"];

/**
 * Has each file run in a process, which can be ended, and with its modules reset.
 * @param {import("./vitest.cjs").Config} config
 */
exports.adjust = function (config) {
  config.typecheck.enabled = false;
  if (!OWN_POOLS.includes(config.pool)) return;
  Object.assign(config, { pool: "forks", poolMatchGlobs: [], isolate: true, bail: 0 });
  config.poolOptions = { forks: { ...config.poolOptions?.forks, isolate: true, singleFork: true } };
};

/**
 * Vitest does not expect a worker to be killed. It would exit on the errors that
 * follow, answer each failed message with another, and wait for the worker at the end.
 * @param {import("./vitest.cjs").Vitest} vitest
 */
function tolerateKilledWorkers(vitest) {
  for (const event of ["unhandledRejection", "uncaughtException"]) process.removeAllListeners(event).on(event, () => {});
  const { emit } = ChildProcess.prototype;
  ChildProcess.prototype.emit = function (/** @type {string} */ event, /** @type {{code?: string}[]} */ ...args) {
    return (event === "error" && ["ERR_IPC_CHANNEL_CLOSED", "EPIPE"].includes(args[0]?.code)) || emit.call(this, event, ...args);
  };
  // The rest of the command may start another runner, so this one must not fail.
  vitest.exit = () => vitest.close().finally(() => process.exit(0));
}

/**
 * @param {import("./vitest.cjs").Vitest} vitest
 * @param {import("./vitest.cjs").Specification[]} found
 * @param {(some: import("./vitest.cjs").Specification[]) => Promise<unknown>} run
 * @returns {Promise<{testModules: [], unhandledErrors: []}>}
 */
exports.conduct = async function (vitest, found, run) {
  const specifications = found.filter((specification) => {
    const [{ config }] = partsOf(specification);
    return config.pool === "forks" && !config.browser?.enabled;
  });
  const launches = specifications.map(partsOf).map(([{ config }, Entry], Worker) => ({ Entry, Worker, SetUp: config.setupFiles }));
  vitest.reporters = [];
  process.env.LATTICE_VITEST_TRIALS = __dirname;
  tolerateKilledWorkers(vitest);
  /** @type {Record<string, string>} */
  const rewritten = {};
  redirectReads(() => ({ Rewritten: rewritten, Observe: false }));
  await host("vitest", launches, async ({ Worker, Runs, Rewritten }) => {
    for (const file of Object.keys(Rewritten).filter((name) => !rewritten[name])) {
      for (const { vite, server } of vitest.projects) (vite ?? server).moduleGraph.onFileChange(file);
    }
    Object.assign(rewritten, Rewritten);
    // Until version 4, a single fork is given all the files, and may copy the list.
    await run(Array(Number.parseInt(vitest.version ?? "1", 10) < 4 ? Runs : 1).fill(specifications[Worker]));
    // A pool that has lost a worker may never give another.
    vitest.pool?.close().catch(() => {});
    vitest.pool = undefined;
    const [unhandled] = vitest.state.getUnhandledErrors();
    if (unhandled) throw unhandled;
  });
  return { testModules: [], unhandledErrors: [] };
};
