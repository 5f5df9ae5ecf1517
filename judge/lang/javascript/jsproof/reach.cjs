// Brings mutants to the code, and tells when code runs where they cannot follow.
"use strict";

const fs = require("node:fs");
const { basename } = require("node:path");
const { fileURLToPath } = require("node:url");

/**
 * @param {string} file
 * @returns {boolean}
 */
exports.isProjectScript = (file) => /^\/.*\.[cm]?[jt]sx?$/.test(file) && !file.includes("/node_modules/");

/**
 * Serves the rewritten sources to whatever reads the real ones. Node's loaders
 * and compilers such as tsx all do so through these functions, so no loader
 * thread is needed, and the project's own hooks stay in their order.
 * @param {() => {Rewritten: Record<string, string>, Observe: boolean}} order
 * @param {import("./trial.cjs").Report} [report]
 */
exports.redirectReads = function (order, report) {
  /** @param {unknown} given */
  const redirect = (given) => {
    const file = given instanceof URL && given.protocol === "file:" ? fileURLToPath(given) : given;
    if (typeof file !== "string") return given;
    const { Rewritten, Observe } = order();
    if (Observe && exports.isProjectScript(file)) report({ Loaded: file });
    return Object.hasOwn(Rewritten, file) ? Rewritten[file] : given;
  };
  const { readFileSync, openSync } = fs;
  const { readFile } = fs.promises;
  fs.readFileSync = (file, options) => readFileSync(redirect(file), options);
  fs.openSync = (file, flags, mode) => openSync(flags === "r" ? redirect(file) : file, flags, mode);
  fs.promises.readFile = async (file, options) => readFile(redirect(file), options);
};

/**
 * Reports the children that leave the process group, so that they are ended too.
 * @param {import("./trial.cjs").Report} report
 */
exports.watchDetached = function (report) {
  const { prototype } = require("node:child_process").ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{detached?: boolean}} */ options) {
    const code = spawn.call(this, options);
    if (options.detached && this.pid) report({ Child: this.pid });
    return code;
  };
};

/**
 * Reports other processes, other realms, and servers that the test did not start.
 * @param {import("./trial.cjs").Report} report
 * @param {(context: unknown) => boolean} isOtherRealm
 */
exports.watchEscapes = function (report, isOtherRealm) {
  /**
   * @template {Record<string, Function>} Owner
   * @param {Owner} owner
   * @param {keyof Owner} name
   * @param {(first: unknown) => boolean} escapes
   */
  const watch = (owner, name, escapes) => {
    owner[name] = new Proxy(owner[name], {
      apply(real, self, args) {
        if (escapes(args[0])) report({ Spawned: true });
        return Reflect.apply(real, self, args);
      },
    });
  };
  const children = require("node:child_process");
  // tsx compiles with esbuild, which runs none of the code.
  const runsCode = (/** @type {unknown} */ program) => basename(String(program)) !== "esbuild";
  watch(children.ChildProcess.prototype, "spawn", (options) => runsCode(options.file));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) watch(children, name, runsCode);
  watch(require("node:vm").Script.prototype, "runInContext", isOtherRealm);

  const net = require("node:net");
  let serves = false;
  watch(net.Server.prototype, "listen", () => !(serves = true));
  watch(net.Socket.prototype, "connect", (to) => !serves && Boolean(typeof to === "number" || [to].flat()[0]?.port));
};
