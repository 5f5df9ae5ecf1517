// Records the tests that are marked as failing, which Jest 29 reports as plain passes.
"use strict";

const { namesOf, positionOf, watchingRuntime } = require("./circus.cjs");
const { openResults } = require("./results.cjs");

/** @type {ReturnType<typeof openResults> | undefined} */
let write;

module.exports = watchingRuntime((_environment, File) => ({ name, test }) => {
  if (name !== "test_done" || !test.failing) return;
  write ??= openResults("jest");
  write({ File, Names: namesOf(test), Line: positionOf(test, File).Line, Status: "expected to fail" });
});
