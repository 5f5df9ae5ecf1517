// What Lattice knows of the inside of one test file's run under Jest.
"use strict";

const { shorten } = require("./results.cjs");

/**
 * @typedef {{name: string, parent?: Block, children: (Block | Test)[]}} Block
 * @typedef {{name: string, parent: Block, mode?: string, status?: string, failing: boolean,
 *   asyncError: Error, errors: unknown[], children: undefined}} Test
 * @typedef {{name: string, test?: Test, hook?: {type: string}, error?: unknown}} Event
 * @typedef {{rootDescribeBlock: Block, unhandledErrors: unknown[]}} State
 * @typedef {{global: typeof globalThis, handleTestEvent?: (event: Event, state: State) => unknown}} Environment
 */

/**
 * Makes a stand-in for the project's Runtime, which is the first to be given a file's environment.
 * @param {(environment: Environment, file: string, transformer: object) => (event: Event, state: State) => void} watch
 * @returns {Function}
 */
exports.watchingRuntime = (watch) =>
  function Runtime(
    /** @type {import("./jest.cjs").Project} */ config,
    /** @type {Environment} */ environment,
    /** @type {object} */ resolver,
    /** @type {object} */ transformer,
    /** @type {unknown[]} */ ...rest
  ) {
    const [, , file] = rest;
    const listener = watch(environment, file, transformer);
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state) => {
      listener(event, state);
      return own?.(event, state);
    };
    const real = require(config.latticeRuntime);
    return new (real.default ?? real)(config, environment, resolver, transformer, ...rest);
  };

/**
 * @param {Test | Block} test
 * @returns {string[]}
 */
exports.namesOf = (test) => (test.parent ? [...exports.namesOf(test.parent), shorten(test.name)] : []);

/**
 * @param {Test} test
 * @param {string} file
 * @returns {{Line: number, Column: number}} where the file declares it, or zeros
 */
exports.positionOf = function (test, file) {
  const [, line = 0, column = 0] = /^(\d+):(\d+)/.exec(String(test.asyncError.stack).split(`${file}:`)[1] ?? "") ?? [];
  return { Line: Number(line), Column: Number(column) };
};
