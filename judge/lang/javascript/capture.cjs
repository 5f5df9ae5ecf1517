// Vitest exports neither its core nor, in every version, its test runner. Node
// reads a module's source through fs, so a line is added there that hands one over.
"use strict";

const fs = require("node:fs");

/**
 * @param {string[]} names what the class is called in one version or another
 * @param {(prototype: Record<string, Function>) => void} receive
 */
exports.captureVitestClass = function (names, receive) {
  const key = `lattice.${names[0]}`;
  Object.defineProperty(globalThis, Symbol.for(key), { value: receive });
  /**
   * @param {unknown} file
   * @param {string | Buffer} content
   * @returns {string | Buffer}
   */
  const extend = (file, content) => {
    if (!(file instanceof URL) || !/\/vitest\/dist\/.*\.js$/.test(file.pathname)) return content;
    const name = names.find((candidate) => content.includes(`\nclass ${candidate} {`));
    return name ? Buffer.from(`${content}\n;globalThis[Symbol.for("${key}")]?.(${name}.prototype);\n`) : content;
  };
  const { readFileSync } = fs;
  const { readFile } = fs.promises;
  fs.readFileSync = (file, options) => extend(file, readFileSync(file, options));
  fs.promises.readFile = async (file, options) => extend(file, await readFile(file, options));
};
