// Stands in for the runner to which Jest hands the test files that it has found.
"use strict";

const { fork } = require("node:child_process");
const { once } = require("node:events");
const { dirname, join } = require("node:path");
const { host } = require("./host.cjs");

/**
 * @typedef {{id: string, latticeRunner: string, setupFiles: string[], setupFilesAfterEnv: string[]}} Project
 * @typedef {{path: string, context: {config: Project, moduleMap: {toJSON(): object}}}} Test
 * @typedef {{testWorker: string, globalConfig: object, tests: {path: string, id: string}[],
 *   serializableResolvers: {config: Project, serializableModuleMap: object}[]}} Briefing
 */

module.exports = class Host {
  #globalConfig;

  /** @param {object} globalConfig */
  constructor(globalConfig) {
    this.#globalConfig = globalConfig;
  }

  /**
   * @param {Test[]} tests
   * @returns {Promise<void>}
   */
  runTests(tests) {
    const contexts = [...new Set(tests.map(({ context }) => context))];
    /** @type {Briefing} */
    const briefing = {
      testWorker: join(dirname(contexts[0].config.latticeRunner), "testWorker.js"),
      globalConfig: this.#globalConfig,
      tests: tests.map(({ path, context }) => ({ path, id: context.config.id })),
      serializableResolvers: contexts.map(({ config, moduleMap }) => ({ config, serializableModuleMap: moduleMap.toJSON() })),
    };
    // Jest gives each run of a file a realm of its own, so one worker serves all.
    const launches = tests.map(({ path, context: { config } }) => ({ Entry: path, Worker: 0, SetUp: [...config.setupFiles, ...config.setupFilesAfterEnv] }));
    return host("jest", launches, () => {
      const worker = fork(join(__dirname, "jest-worker.cjs"), { stdio: ["ignore", "ignore", "ignore", "ipc"], env: { ...process.env, JEST_WORKER_ID: "1" } });
      worker.send(briefing);
      return once(worker, "exit");
    });
  }
};
