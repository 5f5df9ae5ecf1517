package judgetest

import (
	"fmt"
	"strings"
	"testing"
)

// The files of the sample project, a lending library in JavaScript.
const (
	Manifest  = "lattice/manifest.yaml"
	LoanSpec  = "lattice/specs/loan-period/spec.md"
	LoanCode  = "src/loan.js"
	LoanTests = "test/loan.test.js"
	FineSpec  = "lattice/specs/late-fine/spec.md"
	FineCode  = "src/fine.js"
	FineTests = "test/fine.test.js"
)

// TestHeader starts a test file of the sample project.
const TestHeader = `import assert from "node:assert/strict";
import { describe, it } from "node:test";
`

// Spec writes a spec that passes lint.
func Spec(status string, criteria ...string) string {
	var rows strings.Builder
	for i, criterion := range criteria {
		fmt.Fprintf(&rows, "| AC-%d | %s | |\n", i+1, criterion)
	}
	return "---\nstatus: " + status + `
execution_mode: plan
approval: explicit
owner: library-team
---

# A rule of the library

## Intent

Members know what to expect.

## Scope

This rule only.

## Context Basis

Source: a request from the desk. No open questions.

## Acceptance Criteria

| # | Behaviour | Verification |
|---|---|---|
` + rows.String() + `
## Design Decisions

Whole days and whole cents.

## Risk Notes

A member is told the wrong thing.

## Execution Policy

Mode: plan

## Verification Plan

Unit tests.
`
}

// Library is the sample project with one verified spec, not yet committed.
func Library(t testing.TB) *Repo {
	t.Helper()
	r := NewRepo(t)
	r.Write(Manifest, "project: { name: library, language: node }\ncommands:\n  test: node --test\n")
	r.Write("package.json", `{"type": "module"}`+"\n")
	r.Write(LoanSpec, Spec("verified", "A book is lent for three weeks", "A film is lent for one week"))
	r.Write(LoanCode, "export function days(kind) {\n  if (kind === \"film\") {\n    return 7;\n  }\n  return 21;\n}\n")
	r.Write(LoanTests, TestHeader+`import { days } from "../src/loan.js";

it("AC-1: a book is lent for three weeks", () => {
  assert.equal(days("book"), 21);
});

it("AC-2: a film is lent for a week", () => {
  assert.equal(days("film"), 7);
});
`)
	return r
}

// AddFineSpec writes the spec of the sample's second feature.
func (r *Repo) AddFineSpec(status string) {
	r.t.Helper()
	r.Write(FineSpec, Spec(status, "Each late day adds twenty cents", "The fine stops at five euros"))
}

// AddFineCode writes that feature's code and tests.
func (r *Repo) AddFineCode() {
	r.t.Helper()
	r.Write(FineCode, "export function fine(late) {\n  if (late > 25) {\n    return 500;\n  }\n  return late * 20;\n}\n")
	r.Write(FineTests, TestHeader+`import { fine } from "../src/fine.js";

it("AC-1: grows by the day", () => {
  assert.equal(fine(3), 60);
});

it("AC-2: is capped", () => {
  assert.equal(fine(90), 500);
});
`)
}

// AddFine writes the whole feature.
func (r *Repo) AddFine() {
	r.t.Helper()
	r.AddFineSpec("implemented")
	r.AddFineCode()
}
