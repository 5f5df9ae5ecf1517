// Compiles rewritten sources as the project's build compiled the real ones. It
// tries the project's own compilers and settings, and trusts the first that
// turns the real source into exactly the file that the build left.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

/**
 * @typedef {{Built: string, Source: string, Rewritten: string, Output: string}} Job
 * @typedef {(code: string) => string} Compiler
 */

/** @type {{Checkout: string, Jobs: Job[]}} */
const { Checkout, Jobs } = JSON.parse(fs.readFileSync(0, "utf8"));

/** @param {string} file */
const read = (file) => fs.readFileSync(file, "utf8");

/** @param {string} code */
const withoutMap = (code) => code.replace(/^\/\/# sourceMappingURL=.*/m, "").replaceAll("\r\n", "\n").trim();

/**
 * @param {string} folder
 * @returns {string[]} the tsconfig files in it and above it, nearest first
 */
function configsAbove(folder) {
  if (!folder.startsWith(Checkout)) return [];
  const own = fs.readdirSync(folder).filter((name) => /^tsconfig.*\.json$/.test(name));
  return [...own.map((name) => path.join(folder, name)), ...configsAbove(path.dirname(folder))];
}

/** @type {Map<string, object>} */
const settings = new Map();

/**
 * @param {string} source
 * @returns {Generator<Compiler>}
 */
function* typescript(source) {
  const ts = createRequire(source)("typescript");
  for (const config of configsAbove(path.dirname(source))) {
    if (!settings.has(config)) {
      const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
      settings.set(config, ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options);
    }
    const options = settings.get(config);
    // By itself, a file does not show which kind of module its package makes it.
    const implied = { target: ts.ScriptTarget.ESNext, esModuleInterop: true, ...options, moduleResolution: undefined };
    for (const compilerOptions of [options, { ...implied, module: ts.ModuleKind.ESNext }, { ...implied, module: ts.ModuleKind.CommonJS }]) {
      yield (code) => ts.transpileModule(code, { fileName: source, compilerOptions }).outputText;
    }
  }
}

/**
 * @param {string} source
 * @returns {Generator<Compiler>}
 */
function* esbuild(source) {
  const { transformSync } = createRequire(source)("esbuild");
  const [config] = configsAbove(path.dirname(source));
  const loader = path.extname(source).replace(/^\.[cm]?/, "");
  for (const format of [undefined, "esm", "cjs"]) {
    for (const platform of ["browser", "node"]) {
      yield (code) => transformSync(code, { loader, format, platform, tsconfigRaw: config && read(config) }).code;
    }
  }
}

/**
 * @param {Job} job
 * @returns {boolean} whether the built file is known to come from its source alone
 */
function reproduce({ Built, Source, Rewritten, Output }) {
  const copying = () => [(/** @type {string} */ code) => code];
  for (const compilers of [copying, typescript, esbuild]) {
    try {
      for (const compile of compilers(Source)) {
        if (withoutMap(compile(read(Source))) !== withoutMap(read(Built))) continue;
        if (Rewritten) fs.writeFileSync(Output, withoutMap(compile(read(Rewritten))));
        return true;
      }
    } catch {
      // The project does not have this compiler, or it is not the one that was used.
    }
  }
  return false;
}

fs.writeFileSync(1, JSON.stringify(Jobs.map(reproduce)));
