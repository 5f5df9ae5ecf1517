// Leaves the results of Jest and Vitest in the runner's folder, as frameworks.go reads them.
"use strict";

const { fchmodSync, openSync, writeSync } = require("node:fs");
const { randomUUID } = require("node:crypto");
const { join } = require("node:path");

const MAX_TEXT = 16000;
const { stringify } = JSON;

/**
 * A result with no names is about its whole file.
 * @typedef {{File: string, Names: string[], Line?: number, Status: string, Message?: string, Stack?: string}} Result
 */

/**
 * @param {string} runner
 * @returns {string} the runner's folder
 */
exports.folderOf = (runner) => join(__dirname, "..", runner);

/**
 * Makes a file of results, which also shows that the runner was started.
 * @param {string} runner
 * @returns {(result: Result) => void}
 */
exports.openResults = function (runner) {
  const file = openSync(join(exports.folderOf(runner), "results", `${randomUUID()}.jsonl`), "wx");
  fchmodSync(file, 0o644);
  return ({ Names, Message = "", Stack = "", ...rest }) => {
    const cut = { Names: Names.map(exports.shorten), Message: exports.shorten(Message), Stack: String(Stack).slice(-MAX_TEXT) };
    writeSync(file, `${stringify({ ...rest, ...cut })}\n`);
  };
};

/**
 * @param {unknown} text
 * @returns {string} the text as Lattice will know it
 */
exports.shorten = (text) => Buffer.from(String(text).slice(0, MAX_TEXT)).toString();
