// Turns a start of Jest or Vitest into an experiment. The runner stays up, with
// its settings, caches and global set-up, and starts workers as the shim asks.
"use strict";

const { spawn } = require("node:child_process");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { folderOf } = require("./results.cjs");

/**
 * @typedef {{Entry: string, Worker: number, SetUp: string[]}} Launch
 * @typedef {{Worker: number, Runs: number, Rewritten: Record<string, string>}} Request
 */

/**
 * @param {string} runner
 * @param {Launch[]} launches
 * @param {(request: Request) => Promise<unknown>} work runs a worker until it has been ended
 * @returns {Promise<void>}
 */
exports.host = async function (runner, launches, work) {
  const folder = mkdtempSync(join(tmpdir(), "lattice-"));
  const Socket = join(folder, "trials");
  const [program, flag] = require("./proof.json").Shim;
  const shim = spawn(program, [flag, runner, folderOf(runner), __dirname], { stdio: ["pipe", "pipe", "inherit"] });
  shim.stdin.on("error", () => {});
  shim.stdin.write(`${JSON.stringify({ Socket, Launches: launches.map((launch) => ({ ...launch, Program: process.execPath })) })}\n`);
  process.env.LATTICE_TRIAL_SOCKET = Socket;
  try {
    for await (const request of createInterface({ input: shim.stdout })) {
      const failure = await work(JSON.parse(request)).then(
        () => "",
        (error) => String(error?.message ?? error),
      );
      shim.stdin.write(`${JSON.stringify(failure)}\n`);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};
