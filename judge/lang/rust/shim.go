package rust

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"lattice/judge/lang"
)

// hosts are the targets whose programs cargo can start by itself.
var hosts = []string{"UNKNOWN_LINUX_GNU", "UNKNOWN_LINUX_MUSL", "APPLE_DARWIN"}

// prepare makes the shim cargo's runner, which is handed each program to start.
func prepare(run *lang.Run) error {
	run.Env["LATTICE_CARGO"] = run.Inside("runner")
	for _, processor := range []string{"X86_64", "AARCH64"} {
		for _, host := range hosts {
			// Cargo splits the value at spaces, which a path may hold.
			if variable := "CARGO_TARGET_" + processor + "_" + host + "_RUNNER"; run.Env[variable] == "" {
				run.Env[variable] = `/bin/bash -pc "$LATTICE_CARGO"${IFS}"$@" cargo`
			}
		}
	}
	return errors.Join(lang.WritePlan(run, struct{}{}), run.Write("runner", fmt.Sprintf(`#!/bin/bash -p
if [ "$%s" = %s ]; then exec %s %s %s %s "$@"; fi
exec "$@"
`, lang.RecordingVar, lang.Quote(run.InsideDir), lang.Quote(run.Self), lang.ShimArg, run.Runner, lang.Quote(run.Inside(lang.ResultsFolder)))))
}

// shim takes the folder for results, a program and its arguments.
func shim(args []string) int {
	results, program, arguments := args[0], args[1], args[2:]
	root := crateRoot(program)
	var err error
	code := 1
	if root == "" || slices.ContainsFunc(arguments, runsNoTests) || !hasLibtest(program) {
		err = syscall.Exec(program, args[1:], os.Environ()) //nolint:gosec // It is what cargo would have started.
	} else {
		code, err = runTests(results, root, program, arguments)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lattice: could not record cargo test:", err)
		return 1
	}
	return code
}

func runsNoTests(argument string) bool {
	return slices.Contains([]string{"--list", "--help", "-h", "--bench"}, argument) || strings.HasPrefix(argument, "--logfile")
}

// crateRoot is the first source in the list that rustc leaves beside a program, or "".
func crateRoot(program string) string {
	listing, _ := os.ReadFile(program + ".d")
	first, _, _ := strings.Cut(string(listing), "\n")
	_, sources, _ := strings.Cut(first, ": ")
	source, _, _ := strings.Cut(strings.ReplaceAll(sources, `\ `, "\x00"), " ")
	if source = strings.ReplaceAll(source, "\x00", " "); source == "" || filepath.IsAbs(source) {
		return source
	}
	// The path starts at the workspace, which is the package's folder or one above it.
	for folder := os.Getenv("CARGO_MANIFEST_DIR"); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, source)); err == nil {
			return filepath.Join(folder, source)
		}
	}
	return ""
}

// hasLibtest tells Rust's own harness from a program that would not know its flags.
func hasLibtest(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	content, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	return err == nil && bytes.Contains(content, []byte("RUST_TEST_NOCAPTURE")) && bytes.Contains(content, []byte("force-run-in-process"))
}

// runTests has the harness write a log, apart from all that tests print.
func runTests(results, root, program string, arguments []string) (int, error) {
	if err := os.Unsetenv(lang.RecordingVar); err != nil {
		return 0, err
	}
	log, err := os.CreateTemp("", "lattice-cargo-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	known, ignored := list(program, arguments...), list(program, "--ignored")
	if slices.Contains(arguments, "--ignored") || slices.Contains(arguments, "--include-ignored") {
		ignored = nil
	}
	command := exec.Command(program, append([]string{"--logfile", log.Name()}, arguments...)...) //nolint:noctx // The command's own limits end it.
	printed := new(tail)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, io.MultiWriter(os.Stdout, printed), os.Stderr
	// A process that a test leaves behind may hold the output open.
	command.WaitDelay = time.Second
	if err := command.Run(); command.ProcessState == nil {
		return 0, err
	}
	written, err := os.ReadFile(log.Name())
	if err != nil {
		return 0, err
	}
	records, code := readLog(string(written), known, ignored), command.ProcessState.ExitCode()
	if code != 0 && !slices.ContainsFunc(records, func(r record) bool { return r.Status == lang.Failed }) {
		records = append(records, record{Status: lang.Broken, Message: "the test program ended early: " + command.ProcessState.String()})
	}
	explain(records, string(*printed))
	var lines bytes.Buffer
	for _, r := range records {
		r.Root = root
		if err := json.NewEncoder(&lines).Encode(r); err != nil {
			return 0, err
		}
	}
	if code < 0 {
		code = 1
	}
	return code, os.WriteFile(filepath.Join(results, rand.Text()+".jsonl"), lines.Bytes(), 0o644)
}

// list asks a test program for its tests, which runs none of them.
func list(program string, flags ...string) map[string]bool {
	// A program that cannot list its tests cannot run them either, and that run says why.
	output, _ := exec.Command(program, append([]string{"--list"}, flags...)...).Output() //nolint:noctx // As above.
	names := map[string]bool{}
	for line := range strings.Lines(string(output)) {
		if name, isTest := strings.CutSuffix(line, ": test\n"); isTest {
			names[name] = true
		}
	}
	return names
}
