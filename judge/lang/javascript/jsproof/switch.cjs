// The function that rewritten code asks whether a mutant is chosen.
"use strict";

const { pathToFileURL } = require("node:url");
const { types } = require("node:util");
const { runInNewContext } = require("node:vm");

/** Looking at the stack is slow, so a mutant in a long loop is checked only at first. */
const CHECKED_CALLS = 2000;
const DEEPEST = 4;
const DAY = 24 * 60 * 60 * 1000;

/**
 * Gives a value of the same type that differs in every part.
 * @param {unknown} value
 * @param {number} depth
 * @returns {unknown}
 */
function other(value, depth = 0) {
  switch (typeof value) {
    case "boolean":
      return !value;
    case "number":
      return value + 1 > value ? value + 1 : 0;
    case "bigint":
      return value + 1n;
    case "string":
      // Never empty or a prefix, and unlikely to name a real file or host.
      return `${value.replace(/[\p{L}\p{N}]/gu, (letter) => (letter === "q" ? "z" : "q"))}~`;
    case "symbol":
      return Symbol("other");
    case "function":
      return depth > 0 ? value : () => {};
    default:
      if (value === null || value === undefined) return {};
      return depth < DEEPEST ? otherObject(value, depth) : value;
  }
}

/**
 * @param {object} value
 * @param {number} depth
 * @returns {unknown}
 */
function otherObject(value, depth) {
  const inner = (/** @type {unknown} */ part) => other(part, depth + 1);
  if (types.isPromise(value)) return value.then((result) => other(result, depth));
  // React refuses an element with other parts, and shows nothing for null.
  if (typeof value.$$typeof === "symbol") return null;
  if (types.isDate(value)) return new Date(value.getTime() + DAY);
  if (types.isRegExp(value)) return /(?!)/g;
  if (Array.isArray(value)) return [...value, value.at(-1) ?? ""].map(inner);
  if (types.isSet(value)) return new Set(inner([...value]));
  if (types.isMap(value)) return new Map([...[...value].map(([key, part]) => [key, inner(part)]), ["~", undefined]]);
  if (Buffer.isBuffer(value)) return Buffer.from(other(value.toString("latin1")), "latin1");
  const prototype = Object.getPrototypeOf(value);
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([key, field]) => "value" in field && key !== "stack");
  if (fields.length === 0) return prototype !== null && Object.getPrototypeOf(prototype) === null ? { "~": true } : null;
  // An error keeps the place where it was made.
  const copy = Object.create(prototype, types.isNativeError(value) ? { stack: { value: value.stack, writable: true } } : {});
  for (const [key, field] of fields) Object.defineProperty(copy, key, { ...field, value: inner(field.value) });
  return copy;
}

/**
 * Tells whether a function's caller is in one of some files. It lives in a realm
 * of its own, where a test cannot watch it at work.
 * @type {(files: Record<string, true>, callee: Function) => boolean}
 */
const isCalledFrom = runInNewContext(`
  Error.stackTraceLimit = 1;
  Error.prepareStackTrace = (_, sites) => sites[0]?.getFileName() ?? "";
  (files, callee) => {
    const holder = {};
    Error.captureStackTrace(holder, callee);
    return files[holder.stack.split("?")[0]] === true;
  }`);

/**
 * @param {import("./trial.cjs").Order} order
 * @param {import("./trial.cjs").Report} report
 * @returns {(id: number) => typeof other | undefined}
 */
exports.createSwitch = function ({ Mutant, Observe, Rewritten }, report) {
  const reached = new Set();
  let calls = 0;
  // A test can read the ids in a function's source, so only rewritten files get an answer.
  /** @type {Record<string, true>} */
  const files = Object.create(null);
  for (const file of Object.keys(Rewritten)) files[file] = files[pathToFileURL(file).href] = true;
  /** @param {number} id */
  function ask(id) {
    if (Observe && !reached.has(id)) {
      reached.add(id);
      report(isCalledFrom(files, ask) ? { Reached: id } : { Spawned: true });
    }
    if (id !== Mutant || (calls < CHECKED_CALLS && !isCalledFrom(files, ask))) return undefined;
    calls++;
    return other;
  }
  return ask;
};
