// Loaded first by every node process of a recorded command. A reporter can be
// added only on the command line, so a test run starts again with one more.
// Jest and Vitest are hooked when they load.
"use strict";

const path = require("node:path");
const threads = require("node:worker_threads");

const recording = path.dirname(__dirname);
const isRunner = process.execArgv.includes("--test");

/** @typedef {{Wanted: string[] | null, Only: string[] | null, Experiment: boolean}} Plan */

/** @returns {Plan} */
function plan() {
  return JSON.parse(require("node:fs").readFileSync(path.join(__dirname, "plan.json"), "utf8"));
}

/**
 * @param {string} flag
 * @returns {number} how often the flag was given
 */
function count(flag) {
  const words = [...(process.env.NODE_OPTIONS ?? "").split(/["\s]+/), ...process.execArgv];
  return words.filter((word) => word.split("=")[0] === flag).length;
}

/** @returns {string[]} flags that spell out what node would assume, were ours not added */
function defaults() {
  if (count("--test-reporter-destination") > 0 || count("--test-reporter") > 1) return [];
  const destination = "--test-reporter-destination=stdout";
  if (count("--test-reporter") === 1) return [destination];
  const spec = require("node:tty").isatty(1) || Number.parseInt(process.versions.node, 10) >= 23;
  return [`--test-reporter=${spec ? "spec" : "tap"}`, destination];
}

/** @returns {never} */
function restart() {
  const reporter = require("node:url").pathToFileURL(path.join(__dirname, "reporter.cjs"));
  const flags = [...defaults(), `--test-reporter=${reporter}`, "--test-reporter-destination=stderr"];
  const env = { ...process.env, LATTICE_NODE_RUN: recording };
  delete env.LATTICE_RECORDING;
  const ended = require("node:child_process").spawnSync(
    process.execPath,
    [...process.execArgv, ...flags, ...process.argv.slice(1)],
    { stdio: "inherit", env },
  );
  if (ended.error) throw ended.error;
  if (ended.signal) process.kill(process.pid, ended.signal);
  process.exit(ended.status ?? 1);
}

if (process.env.LATTICE_NODE_TRIAL === __dirname || threads.getEnvironmentData(__dirname)) {
  delete process.env.LATTICE_NODE_TRIAL;
  require("./trial.cjs");
} else if (process.env.LATTICE_VITEST_TRIALS === __dirname) {
  delete process.env.LATTICE_VITEST_TRIALS;
  require("./vitest-worker.cjs");
} else if (process.env.LATTICE_RECORDING === recording) {
  if (!process.send && threads.isMainThread && (isRunner || plan().Wanted?.includes(process.argv[1]))) {
    if (!plan().Experiment) restart();
    else if (isRunner) require("./enrol.cjs").runner();
    else require("./enrol.cjs").file();
  } else {
    require("./jest.cjs").expectJest();
    require("./vitest.cjs").expectVitest();
  }
} else if (process.env.LATTICE_NODE_RUN === recording) {
  if (!isRunner || process.execArgv.some((flag) => flag.endsWith("test-isolation=none"))) {
    // Tests run in this process, and what they start is not ours.
    delete process.env.LATTICE_NODE_RUN;
  }
  if (process.env.NODE_TEST_CONTEXT) {
    if (plan().Only?.includes(path.parse(process.argv[1]).name) === false) process.exit(0);
  } else if (isRunner && count("--test-reporter") > 2) {
    // Each reporter adds listeners to one stream, and node would warn of a leak.
    require("node:events").defaultMaxListeners = 100;
  }
}
