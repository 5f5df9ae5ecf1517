// A reporter for Jest that writes each result for Lattice, and prints nothing.
"use strict";

const { openResults } = require("./results.cjs");

/**
 * @typedef {{ancestorTitles: string[], title: string, status: string, location?: {line: number} | null,
 *   failureMessages: string[]}} Case
 * @typedef {{testFilePath: string, testResults: Case[], testExecError?: {message?: string, stack?: string},
 *   failureMessage?: string | null}} FileResult
 */

module.exports = class Reporter {
  #write = openResults("jest");

  /**
   * @param {unknown} _test
   * @param {FileResult} result
   */
  onTestResult(_test, { testFilePath: File, testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles, title, status, location, failureMessages } of testResults) {
      const Stack = failureMessages[0] ?? "";
      this.#write({
        File,
        Names: [...ancestorTitles, title],
        Line: location?.line,
        Status: status === "passed" || status === "failed" ? status : "skipped",
        Message: status === "todo" ? "marked as todo" : Stack.split(/\n\s+at /)[0].replace(/^Error: /, ""),
        Stack,
      });
    }
    if (testExecError) {
      const { message, stack } = testExecError;
      this.#write({ File, Names: [], Status: "broken", Message: message || stack?.split(/\n\s+at /)[0] || failureMessage || "", Stack: stack ?? "" });
    }
  }
};
