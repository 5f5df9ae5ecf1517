// Bench times the lattice command against its targets and its peers, and prints
// Markdown tables. `make bench` runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

type sample struct{ name, dir string }

type bench struct {
	binary, kernel, scratch string
	runs                    int
	// samples are the small, the large and the ten times larger repository, and then the user's.
	samples []sample
	out     io.Writer
}

func main() {
	b := &bench{out: os.Stdout}
	flag.StringVar(&b.binary, "lattice", "bin/lattice", "the program to time")
	flag.StringVar(&b.kernel, "shell", "", "the kernel `folder` of an installed shell Lattice, to compare with")
	flag.IntVar(&b.runs, "runs", 7, "timed runs of each command, after two that warm up")
	only := flag.String("only", "", "print only this table: targets or commands")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "bench [flags] [REPOSITORY...]\nA repository needs a manifest on its branch main, and a branch that changes code checked out.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := b.run(*only, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string, repositories []string) (err error) {
	if b.binary, err = filepath.Abs(b.binary); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "lattice-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	// Runs are recorded as usual, but not among the user's own.
	if err := errors.Join(os.Setenv("LATTICE_CACHE_DIR", filepath.Join(b.scratch, "cache")), os.Setenv("LATTICE_HISTORY", filepath.Join(b.scratch, "history.db"))); err != nil {
		return err
	}
	for i, name := range []string{"small", "large", "ten times"} {
		b.samples = append(b.samples, sample{name, filepath.Join(b.scratch, fmt.Sprint(i))})
		if err := makeSample(b.samples[i].dir, []int{0, 100, 1000}[i]); err != nil {
			return err
		}
	}
	for _, dir := range repositories {
		// Runs edit a file, so they get a clone.
		clone := sample{filepath.Base(dir), filepath.Join(b.scratch, fmt.Sprint(len(b.samples)))}
		if _, err := (job{args: []string{"git", "clone", "--quiet", "--", dir, clone.dir}}).once(); err != nil {
			return err
		}
		if err := script(clone.dir, "git branch main origin/main"); err != nil {
			return err
		}
		b.samples = append(b.samples, clone)
	}
	if only != "commands" {
		err = b.targets()
	}
	if err == nil && only != "targets" {
		err = b.commands()
	}
	return err
}

func (b *bench) lattice(dir, args string) job {
	return job{dir: dir, args: append([]string{b.binary}, strings.Fields(args)...)}
}

func (b *bench) printf(format string, args ...any) { fmt.Fprintf(b.out, format, args...) }
