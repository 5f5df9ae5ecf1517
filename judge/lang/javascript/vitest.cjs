// Changes Vitest's settings once it has merged its flags and projects, and
// records what its own state holds after a run, whatever the reporters are.
"use strict";

const { parse } = require("node:path");
const { captureVitestClass } = require("./capture.cjs");

/**
 * @typedef {{name?: string, message?: string, stack?: string, id?: string, VITEST_TEST_PATH?: string,
 *   loc?: {file?: string, line: number}, stacks?: {file: string, line: number, column: number}[]}} Failure
 * @typedef {{name: string, mode: string, tasks?: Task[], fails?: boolean, filepath?: string, retry?: unknown, repeats?: number,
 *   location?: {line: number, column: number}, meta?: {typecheck?: boolean},
 *   result?: {state: string, note?: string, errors?: Failure[], hooks?: Record<string, string>}}} Task
 * @typedef {{watch: boolean, pool: string, includeTaskLocation?: boolean, snapshotOptions: {updateSnapshot: string},
 *   coverage: {enabled: boolean}, typecheck: {enabled: boolean}, setupFiles: string[], browser?: {enabled: boolean},
 *   experimental?: {fsModuleCache?: boolean}, poolOptions?: {forks?: object}, dangerouslyIgnoreUnhandledErrors?: boolean}} Config
 * @typedef {{config: Config}} Project
 * @typedef {[Project, string] | {project: Project, moduleId: string}} Specification
 * @typedef {{mode: string, version?: string, config: Config, projects: Project[], reporters: object[],
 *   exit(): Promise<void>, close(): Promise<void>, pool?: {close(): Promise<void>}, cache: {results: {writeToCache(): Promise<void>}},
 *   state: {getFiles(): Task[], getUnhandledErrors(): Failure[]}}} Vitest
 */

/**
 * @param {Specification} specification
 * @returns {[Project, string]}
 */
exports.partsOf = (specification) => (Array.isArray(specification) ? specification : [specification.project, specification.moduleId]);

/**
 * @param {Failure} failure
 * @returns {{Message: string, Stack: string}}
 */
function explain({ name, message = "", stack = "", stacks = [], loc, id }) {
  const frames = stacks.map(({ file, line }) => `    at ${file}:${line}:1`);
  if (loc) frames.unshift(`At file: ${loc.file ?? id}:${loc.line}:1`);
  return { Message: name && !/^(Assertion)?Error$/.test(name) ? `${name}: ${message}` : message, Stack: frames.join("\n") || stack };
}

/**
 * @param {Task} test
 * @param {Failure | undefined} inherited what failed in a hook of a block around it
 * @returns {{Status: string, Message?: string, Stack?: string}}
 */
function conclude({ mode, result, fails, meta }, inherited) {
  if (result?.state === "fail") return { Status: "failed", ...explain(result.errors?.[0] ?? inherited ?? {}) };
  if (mode === "todo") return { Status: "skipped", Message: "marked as todo" };
  if (inherited) return { Status: "failed", ...explain(inherited) };
  if (result?.state !== "pass") return { Status: "skipped", Message: result?.note };
  if (meta?.typecheck) return { Status: "skipped", Message: "only its types were checked" };
  return { Status: fails ? "expected to fail" : "passed" };
}

/**
 * @param {Task} block
 * @param {string[]} above
 * @param {Failure | undefined} inherited
 * @returns {Generator<Omit<import("./results.cjs").Result, "File">>}
 */
function* resultsOf(block, above, inherited) {
  const own = block.result?.errors?.[0];
  if (own && block.tasks.length === 0) yield { Names: [], Status: "broken", ...explain(own) };
  for (const task of block.tasks) {
    const Names = [...above, task.name];
    if (task.tasks) yield* resultsOf(task, Names, own ?? inherited);
    else yield { Names, Line: task.location?.line, ...conclude(task, own ?? inherited) };
  }
}

/**
 * @param {Vitest} vitest
 * @param {(result: import("./results.cjs").Result) => void} write
 */
function record({ state, config }, write) {
  for (const file of state.getFiles()) {
    for (const result of resultsOf(file, [], undefined)) write({ File: file.filepath, ...result });
  }
  for (const failure of config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors()) {
    write({ File: failure?.VITEST_TEST_PATH ?? "", Names: [], Status: "broken", ...explain(Object(failure)) });
  }
}

/**
 * @param {Config} config
 * @param {import("./preload.cjs").Plan} plan
 */
function adjust(config, { Only }) {
  Object.assign(config, { watch: false, includeTaskLocation: true });
  config.snapshotOptions.updateSnapshot = "none";
  if (config.experimental) config.experimental.fsModuleCache = false;
  if (Only) {
    Object.assign(config, { passWithNoTests: true, shard: undefined });
    config.coverage.enabled = false;
  }
}

/** @param {Record<string, Function>} prototype that of Vitest's core */
function takeOver(prototype) {
  const { start, runFiles } = prototype;
  /** @type {import("./preload.cjs").Plan} */
  const plan = require("./plan.json");
  const host = plan.Experiment ? require("./vitest-host.cjs") : undefined;
  /** @this {Vitest} */
  prototype.start = async function (/** @type {unknown[]} */ ...args) {
    if (this.mode === "benchmark") return start.apply(this, args);
    delete process.env.LATTICE_RECORDING;
    const write = require("./results.cjs").openResults("vitest");
    // It would be written to node_modules, which may be the user's own, or read-only.
    this.cache.results.writeToCache = async () => {};
    for (const { config } of [this, ...this.projects]) {
      adjust(config, plan);
      host?.adjust(config);
    }
    this.runFiles = async (/** @type {Specification[]} */ all, /** @type {unknown[]} */ ...rest) => {
      const wanted = all.filter((specification) => plan.Only?.includes(parse(exports.partsOf(specification)[1]).name) ?? true);
      if (host) return host.conduct(this, wanted, (some) => runFiles.call(this, some, false));
      try {
        return await runFiles.call(this, wanted, ...rest);
      } finally {
        record(this, write);
      }
    };
    return start.apply(this, args);
  };
}

/** Waits for this process to turn out to be Vitest. */
exports.expectVitest = () => captureVitestClass(["Vitest"], takeOver);
