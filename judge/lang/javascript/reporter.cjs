// A reporter for node --test that writes each result for Lattice, one JSON
// object a line, and prints nothing.
"use strict";

const { fchmodSync, openSync, writeSync } = require("node:fs");
const { randomUUID } = require("node:crypto");
const { join, resolve } = require("node:path");

const MAX_TEXT = 16000;
const { stringify } = JSON;

/**
 * @typedef {Error & {failureType?: string, cause?: Error | string}} Failure
 * @typedef {{name: string, nesting: number, file?: string, line?: number, message?: string,
 *   skip?: string | boolean, todo?: string | boolean, expectFailure?: string | boolean,
 *   details?: {type?: string, error?: Failure}}} Data
 */

/**
 * @param {boolean} passed
 * @param {Data} data
 * @returns {{Status: string, Message?: string, Stack?: string, Cause?: string}}
 */
function conclude(passed, { skip, todo, expectFailure, details }) {
  const mark = [skip, todo, passed && expectFailure].find((given) => given !== undefined && given !== false);
  if (mark !== undefined && (passed || mark === todo)) {
    const reason = typeof mark === "string" ? mark : "";
    const Message = (reason || (mark === todo ? "marked as todo" : "")).slice(0, MAX_TEXT);
    return { Status: passed && !expectFailure ? "skipped" : "expected to fail", Message };
  }
  if (passed) return { Status: "passed" };
  const cause = details?.error?.cause ?? details?.error;
  return {
    Status: "failed",
    Message: String(cause?.message ?? details?.error?.message).slice(0, MAX_TEXT),
    Stack: String(cause?.stack ?? "").slice(-MAX_TEXT),
    Cause: details?.error?.failureType,
  };
}

/**
 * @param {AsyncIterable<{type: string, data: Data}>} events
 * @returns {AsyncGenerator<string>}
 */
module.exports = async function* record(events) {
  const results = openSync(join(__dirname, "results", `${randomUUID()}.jsonl`), "wx");
  fchmodSync(results, 0o644);
  /** @type {Map<string, string>} */
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (type === "test:stderr") {
      const file = resolve(data.file ?? "");
      stderr.set(file, `${stderr.get(file) ?? ""}${data.message.replace(/\n?$/, "\n")}`.slice(-MAX_TEXT));
    } else if (type === "test:pass" || type === "test:fail") {
      // node reports a file as a test when it has none, or fails outside them.
      const Whole = data.nesting === 0 && resolve(data.name) === data.file;
      const result = {
        Name: String(data.name).slice(0, MAX_TEXT),
        Nesting: data.nesting,
        File: data.file,
        Line: data.line,
        Group: data.details?.type === "suite",
        Whole,
        Stderr: Whole ? stderr.get(data.file) : undefined,
        ...conclude(type === "test:pass", data),
      };
      writeSync(results, `${stringify(result)}\n`);
    }
  }
};
