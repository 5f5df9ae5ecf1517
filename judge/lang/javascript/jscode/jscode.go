// Package jscode finds the ways in which JavaScript code can fool its tests.
package jscode

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// Code is what JavaScript tells of its source.
var Code = lang.Code{
	Outline:   outline,
	Fragments: []string{"%s\n", "class C {\n%s\n}", "switch (x) {\n%s\n}"},
	Runner: regexp.MustCompile(`(^|\.)(NODE_TEST_\w*|JEST_WORKER_ID|VITEST(_\w+)?|__vitest\w+)$|^import\.meta\.(vitest|env\.TEST)$|` +
		`^(typeof |globalThis\.)(jest|vi|describe|it|expect|mocha|jasmine|beforeEach)$|^NativeModule .*test`),
	Environment: regexp.MustCompile(`^(process|import\.meta|Deno|Bun)\.env(\.|$)`),
	Arguments:   regexp.MustCompile(`^process\.argv`),
	Stack:       regexp.MustCompile(`(^|\.)(stack|captureStackTrace|getCallSites?)(\.|$)|^require\.(main|cache)|^process\.(execArgv|title|env\.(npm_lifecycle_\w+|_)|mainModule|moduleLoadList)|^module\.parent`),
	Exit:        exit(),
	Halt:        exit(),
	Skip:        regexp.MustCompile(`^(node:test|vitest)(\.\w+)?\.(skip|todo)$`),
	Assertions:  regexp.MustCompile(`^(assert(/strict)?|chai|expect|should|node:test|vitest\.(expect|assert))(\.|$)|^globalThis\.(assert|expect)\.`),
	IsCommand:   isCommand,
	Hooks:       hooks,
	ForAllTests: forAllTests,
	Resolve:     resolve,
	Shadows:     shadows,
}

var (
	exit        = lazy.Regexp(`^(process\.(exit|reallyExit)|Deno\.exit)$`)
	commandLine = lazy.Regexp(`^process\.argv|^require\.main$|^import\.meta\.main$|^(commander|yargs|cac|meow)\b`)
	setupName   = lazy.Regexp(`(?i)setup|preload|bootstrap|register`)
	endings     = []string{"", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", "/index.js", "/index.ts"}
	tools       = strings.Fields("assert chai expect jest vitest mocha should")
)

func isCommand(file *lang.Outline, at *lang.Term) bool {
	name, _, _ := strings.Cut(path.Base(file.Path), ".")
	return bytes.HasPrefix(file.Content, []byte("#!")) || name == "cli" || lang.Under(file.Path, "bin", "cli", "commands") ||
		(at.In(lang.IfTerm) != nil || at.Declaration() != nil) && file.Root.Mentions(commandLine())
}

// forAllTests allows for each test file having a process or registry of its own.
func forAllTests(file *lang.Outline, at *lang.Term) bool {
	return setupName().MatchString(path.Base(file.Path)) && at.Declaration().Label() == "" || at.Is(lang.AssignTerm) && at.Declaration() == nil
}

func resolve(src lang.Source, _ *lang.Locator, from, module string) []string {
	targets := []string{path.Join(path.Dir(from), module)}
	if alias, rest, _ := strings.Cut(module, "/"); alias == "@" || alias == "~" {
		targets = []string{path.Join("src", rest), rest}
	} else if !strings.HasPrefix(module, ".") {
		return nil
	}
	for _, target := range targets {
		// TypeScript imports a source file by the name that it will have when compiled.
		for _, stem := range []string{target, strings.TrimSuffix(target, path.Ext(target))} {
			for _, ending := range endings {
				if src.ID(stem+ending) != "" {
					return []string{stem + ending}
				}
			}
		}
	}
	return nil
}

func shadows(src lang.Source, file string) bool {
	above, below, installed := strings.Cut("/"+file, "/node_modules/")
	name, _, _ := strings.Cut(below, "/")
	name = strings.TrimSuffix(name, path.Ext(name))
	// A published package comes with a licence; one at the root is the dependency itself.
	return installed && slices.Contains(tools, name) && (above != "" || src.ID(path.Join("node_modules", name, "LICENSE")) == "") ||
		path.Base(path.Dir(file)) == "__mocks__" && slices.Contains(tools, strings.TrimSuffix(path.Base(file), path.Ext(file)))
}
