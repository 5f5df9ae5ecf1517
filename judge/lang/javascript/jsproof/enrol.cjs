// Turns a start of node's test runner into an experiment. The runner still
// finds the test files and works out the flags and variables of each one's
// process, but those are handed to the shim instead of being started.
"use strict";

const { ChildProcess, spawnSync } = require("node:child_process");
const { realpathSync } = require("node:fs");
const { resolve } = require("node:path");

/** @typedef {{Entry: string, Program: string, Dir: string, Args: string[], Env: string[]}} Launch */

/** Flags that would write reports over those of the real run, or keep all files in one process. */
const UNWANTED = /^--(experimental-)?test-(reporter|reporter-destination|isolation|coverage|update-snapshots)(=|$)/;

/** @param {Launch[]} launches */
function conduct(launches) {
  const [program, ...args] = require("./proof.json").Shim;
  spawnSync(program, args, { input: JSON.stringify(launches), stdio: ["pipe", "inherit", "inherit"] });
}

/** @returns {string[]} */
function wantedFlags() {
  const takesValue = /^--(experimental-)?test-(reporter|reporter-destination|isolation)$/;
  return process.execArgv.filter((flag, i, flags) => !UNWANTED.test(flag) && !takesValue.test(flags[i - 1] ?? ""));
}

/** Conducts the experiment for a test file that was started without the runner. */
exports.file = function () {
  const Env = Object.entries(process.env).map((entry) => entry.join("="));
  const Args = [...wantedFlags(), ...process.argv.slice(1)];
  conduct([{ Entry: realpathSync(process.argv[1]), Program: process.execPath, Dir: process.cwd(), Args, Env }]);
  process.exit(0);
};

/** Conducts it for the files that the runner in this process is about to start. */
exports.runner = function () {
  const flags = wantedFlags();
  if (flags.length < process.execArgv.length) {
    process.exit(spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: "inherit" }).status ?? 1);
  }
  /** @type {Launch[]} */
  const launches = [];
  const { spawn } = ChildProcess.prototype;
  /** @param {{file: string, args: string[], cwd?: string, envPairs: string[]}} options */
  ChildProcess.prototype.spawn = function (options) {
    if (!options.envPairs?.some((entry) => entry.startsWith("NODE_TEST_CONTEXT="))) return spawn.call(this, options);
    const Dir = resolve(options.cwd ?? "");
    const Entry = realpathSync(resolve(Dir, options.args.at(-1)));
    launches.push({ Entry, Program: options.file, Dir, Args: options.args.slice(1), Env: options.envPairs });
    // What a global set-up provides is gone by the time that the runner exits.
    if (flags.some((flag) => flag.startsWith("--test-global-setup"))) conduct(launches.splice(0));
    return spawn.call(this, { ...options, file: "/bin/sh", args: ["sh", "-c", ":"] });
  };
  process.on("exit", () => {
    if (launches.length > 0) conduct(launches);
    process.exitCode = 0;
  });
};
