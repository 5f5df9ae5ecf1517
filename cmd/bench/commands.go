package main

import (
	"errors"
	"strings"
)

const generated = 3

// commands times whatever runs none of a repository's own commands.
func (b *bench) commands() error {
	b.printf("\n| Command |")
	for i, s := range b.samples {
		b.printf(" %s |", s.name)
		if i < generated {
			if _, err := b.lattice(s.dir, "plan new "+specID).once(); err != nil {
				return err
			}
		}
	}
	b.printf("\n|---|%s\n", strings.Repeat("---|", len(b.samples)))
	const reading = "judge --base main --only spec-lint,drift-check,integrity"
	for _, command := range []struct{ name, args, before string }{
		{"`judge`, reading gates, repeated", reading, ""},
		{"`judge`, reading gates, after an edit", reading, `echo >> "$(git diff --name-only main HEAD -- '*.go' '*.py' '*.java' '*.[jt]s' | head -n 1)"`},
		{"`judge`, reading gates, nothing cached", reading, `rm -rf "$LATTICE_CACHE_DIR/kept"`},
		{args: "--version"}, {args: "inspect --json"}, {args: "doctor"}, {args: "guide"}, {args: "context search coupon"}, {args: "context lint"},
		{args: "learn list"}, {args: "eval history"}, {args: "checkpoints"},
		{args: "task next " + specID}, {args: "task brief " + specID + " T1"}, {args: "plan lint " + specID},
		{args: "spec history"}, {args: "review package " + specID},
	} {
		if command.name == "" {
			command.name = "`" + strings.Replace(command.args, specID, "SPEC", 1) + "`"
		}
		b.printf("| %s |", command.name)
		var failures error
		for i, s := range b.samples {
			if i >= generated && strings.Contains(command.args, specID) {
				b.printf(" |")
				continue
			}
			j := b.lattice(s.dir, command.args)
			// A verdict against the change is as good to time as one for it.
			j.before, j.exits = command.before, []int{1, 2}
			times, err := compare(b.runs, j)
			switch failures = errors.Join(failures, err, script(s.dir, undo)); {
			case err != nil:
			// A child's peak starts at its parent's, which hides that of a light command.
			case command.args == reading || strings.HasPrefix(command.args, "inspect"):
				b.printf(" %s, %d MB |", show(times[0].wall), times[0].megabytes)
			default:
				b.printf(" %s |", show(times[0].wall))
			}
		}
		if b.printf("\n"); failures != nil {
			return failures
		}
	}
	return nil
}
