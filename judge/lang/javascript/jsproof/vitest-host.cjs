// Runs an experiment in Vitest's main process, which compiles for the workers.
"use strict";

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
  if (config.poolOptions) config.poolOptions.forks = { ...config.poolOptions.forks, isolate: true, singleFork: true };
};

/**
 * @param {import("./vitest.cjs").Vitest} vitest
 * @param {import("./vitest.cjs").Specification[]} found
 * @param {(specification: import("./vitest.cjs").Specification) => Promise<unknown>} run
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
  // Vitest does not expect a worker to be killed, and would exit on what follows from it.
  for (const event of ["unhandledRejection", "uncaughtException"]) process.removeAllListeners(event).on(event, () => {});
  /** @type {Record<string, string>} */
  const rewritten = {};
  redirectReads(() => ({ Rewritten: rewritten, Observe: false }));
  await host("vitest", launches, async ({ Worker, Rewritten }) => {
    for (const file of Object.keys(Rewritten).filter((name) => !rewritten[name])) {
      for (const { vite, server } of vitest.projects) (vite ?? server).moduleGraph.onFileChange(file);
    }
    Object.assign(rewritten, Rewritten);
    await run(specifications[Worker]);
    const [unhandled] = vitest.state.getUnhandledErrors();
    if (unhandled) throw unhandled;
  });
  // The rest of the command may start another runner.
  process.on("exit", () => (process.exitCode = 0));
  return { testModules: [], unhandledErrors: [] };
};
