// Runs trials in one of Vitest's workers. A worker goes through a list of files,
// and resets its modules and mocks before each, so the one file is added again and again.
"use strict";

const { captureVitestClass } = require("./capture.cjs");
const { isProjectScript, redirectReads } = require("./reach.cjs");
const { failure, isInstalled, joinShim, pick } = require("./resident.cjs");
const { shorten } = require("./results.cjs");
const { createSwitch } = require("./switch.cjs");

/** @typedef {import("./vitest.cjs").Task} Task */

/** @type {import("./resident.cjs").Shim | undefined} */
let shim;
/** @type {import("./resident.cjs").Order} */
let order;
/** @type {ReturnType<typeof createSwitch>} */
let ask;
/** @type {Set<Task>} */
let targets;
/** @type {unknown[]} what was thrown outside any test */
const strays = [];
/** @type {() => void} */
let restore;
/** @type {Set<string>} what the runner had required before any test */
let preloaded;

/**
 * Notes the state that outlives Vitest's own reset.
 * @returns {() => void} what puts it back
 */
function remember() {
  const env = { ...process.env };
  const globals = new Set(Reflect.ownKeys(globalThis));
  const page = globalThis.document?.body?.innerHTML;
  return () => {
    for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
    Object.assign(process.env, env);
    for (const key of Reflect.ownKeys(globalThis)) if (!globals.has(key) && !/vitest|jest|matchers/i.test(String(key))) Reflect.deleteProperty(globalThis, key);
    for (const file of Object.keys(require.cache)) if (isProjectScript(file) && !file.startsWith(__dirname)) delete require.cache[file];
    if (page === undefined) return;
    document.body.innerHTML = page;
    for (const storage of [globalThis.localStorage, globalThis.sessionStorage]) storage?.clear?.();
  };
}

async function begin() {
  const isFirst = shim === undefined;
  shim ??= joinShim();
  order = await shim.next();
  if (isFirst) {
    Object.defineProperty(globalThis, order.Switch, { get: () => ask });
    // What a test takes with require does not go through Vite.
    redirectReads(() => order, shim.report);
    for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, (thrown) => strays.push(thrown));
    restore = remember();
    preloaded = new Set(Object.keys(require.cache));
  } else restore();
  [ask, strays.length] = [createSwitch(order, shim.report), 0];
  const { files } = globalThis.__vitest_worker__.ctx;
  files.push(files[0]);
}

/**
 * @param {Task} block
 * @param {string[]} above
 * @returns {{test: Task, names: string[], blocks: Task[]}[]}
 */
function testsIn(block, above = []) {
  return block.tasks.flatMap((task) => {
    const names = [...above, shorten(task.name)];
    return (task.tasks ? testsIn(task, names) : [{ test: task, names, blocks: [] }]).map((found) => ({ ...found, blocks: [block, ...found.blocks] }));
  });
}

/** @param {Task} file */
function select(file) {
  const declared = testsIn(file);
  const positionOf = (/** @type {Task} */ { location }) => location && { Line: location.line, Column: location.column };
  const picked = pick(order, shim.report, declared.map((found) => ({ ...found, position: () => positionOf(found.test) })));
  const needed = new Set(declared.flatMap(({ test, blocks }) => (picked.running.has(test) ? [test, ...blocks] : [])));
  for (const task of declared.flatMap(({ test, blocks }) => [test, ...blocks])) if (!needed.has(task)) task.mode = "skip";
  targets = picked.targets;
  for (const target of targets) {
    // A retry would hide that a test is flaky.
    Object.assign(target, { retry: 0, repeats: 0 });
    shim.report({ Started: true });
  }
}

/**
 * @param {{test: Task, blocks: Task[]}} target
 * @returns {object[]} its results
 */
function conclude({ test: { result, fails }, blocks }) {
  const ran = result?.state === "pass" || result?.state === "fail";
  const [thrown] = [...(result?.errors ?? []), ...blocks.flatMap((block) => block.result?.errors ?? [])];
  if (fails || (!ran && !thrown)) return [{ Skipped: true }];
  if (!ran || result.hooks?.beforeEach === "run") return [failure("hookFailed", thrown)];
  const late = strays.filter((stray) => stray?.name === "AssertionError").map((stray) => failure("uncaughtException", stray));
  return [result.state === "pass" && !thrown ? { Passed: true } : failure("testCodeFailure", thrown), ...late];
}

/** @param {Task} file */
function end(file) {
  const { moduleCache, evaluatedModules } = globalThis.__vitest_worker__;
  const modules = order.Observe ? (evaluatedModules?.idToModuleMap ?? moduleCache) : [];
  for (const [id, { promise, evaluated }] of modules) if ((promise || evaluated) && isProjectScript(id)) shim.report({ Loaded: id });
  if (order.Observe) {
    const loaded = [...modules.keys(), ...Object.keys(require.cache).filter((id) => !preloaded.has(id))];
    // A page is kept by a package too.
    shim.report({ Installed: "document" in globalThis || loaded.some(isInstalled) });
  }
  for (const target of testsIn(file).filter(({ test }) => targets.has(test))) {
    for (const Result of conclude(target)) shim.report({ Result });
  }
  shim.report({ Uncaught: failure("", file.result?.errors?.[0]).Message });
  shim.report({ Done: true });
}

captureVitestClass(["VitestTestRunner", "TestRunner"], (prototype) => {
  for (const [name, hook] of Object.entries({ onBeforeCollect: begin, onCollected: select, onAfterRunFiles: end })) {
    const own = prototype[name];
    prototype[name] = async function (/** @type {Task[]} */ files) {
      await own?.call(this, files);
      await hook(files[0]);
    };
  }
});
