// Changes Jest's settings once it has merged its flags, presets and projects,
// so it does not matter which program started it, or how it is configured.
"use strict";

const Module = require("node:module");
const { join } = require("node:path");

/**
 * @typedef {{testPathIgnorePatterns: string[], runtime?: string, latticeRuntime?: string}} Project
 * @typedef {{reporters?: [string, object][]}} Global
 * @typedef {{globalConfig: Global, configs: Project[]}} Settings
 */

/**
 * @param {Settings} settings
 * @param {NodeJS.Require} fromJest
 * @returns {Settings}
 */
function adjust({ globalConfig, configs, ...rest }, fromJest) {
  const { folderOf, openResults } = require("./results.cjs");
  /** @type {import("./preload.cjs").Plan} */
  const { Only, Experiment } = require("./plan.json");
  delete process.env.LATTICE_RECORDING;
  openResults("jest");
  const global = {
    ci: true,
    updateSnapshot: "none",
    watchman: false,
    reporters: [...(globalConfig.reporters ?? [["default", {}]]), [join(__dirname, "jest-reporter.cjs"), {}]],
  };
  const project = { cacheDirectory: join(folderOf("jest"), "cache"), testLocationInResults: true, runtime: join(__dirname, "jest-runtime.cjs") };
  const others = [];
  if (Only) {
    Object.assign(global, { passWithNoTests: true, collectCoverage: false, shard: undefined });
    others.push(`^(?!.*/(?:${Only.map((stem) => stem.replace(/[^\w]/g, "\\$&")).join("|")})\\.[^./]+$)`);
  }
  if (Experiment) {
    Object.assign(global, { reporters: [], json: false, testResultsProcessor: undefined, detectOpenHandles: false });
    Object.assign(project, { runner: join(__dirname, "jest-host.cjs"), latticeRunner: fromJest.resolve("jest-runner") });
  }
  return {
    ...rest,
    globalConfig: Object.freeze({ ...globalConfig, ...global }),
    configs: configs.map((config) =>
      Object.freeze({
        ...config,
        ...project,
        latticeRuntime: config.runtime ?? fromJest.resolve("jest-runtime"),
        testPathIgnorePatterns: [...config.testPathIgnorePatterns, ...others],
      }),
    ),
  };
}

/** Waits for this process to turn out to be Jest. */
exports.expectJest = function () {
  const load = Module._load;
  Module._load = function (/** @type {string} */ request, /** @type {Module | null} */ parent, /** @type {unknown[]} */ ...rest) {
    const loaded = load.call(this, request, parent, ...rest);
    if (request !== "jest-config" || !parent?.filename?.includes("/@jest/core/")) return loaded;
    const readConfigs = async (/** @type {object} */ flags, /** @type {unknown[]} */ ...args) => {
      // Jest looks at these again, and would not set its exit code.
      Object.assign(flags, { watch: false, watchAll: false });
      return adjust(await loaded.readConfigs(flags, ...args), Module.createRequire(parent.filename));
    };
    return Object.create(loaded, { readConfigs: { value: readConfigs } });
  };
};
