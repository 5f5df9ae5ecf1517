package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"lattice/judge/evidence"
)

const (
	ownGates = "judge --base main --only bootstrap,spec-lint,ac-coverage,drift-check,integrity,compliance --skip unit-test"
	bare     = "go build ./... && go vet ./... && go test ./... -short"
	// edit changes the feature's code as a push would, so that no cache has its package.
	edit = `echo "var _ = $RANDOM$RANDOM$RANDOM" | sed 's/= 0*/= 1/' >> internal/coupon/redeem.go`
	undo = "git checkout --quiet -- ."
)

func (b *bench) row(work string, ours, peer time.Duration, target float64) {
	if peer == 0 {
		b.printf("| %s | %s | not installed | | %.2f | |\n", work, show(ours), target)
		return
	}
	ratio, met := float64(ours)/float64(peer), "met"
	if ratio > target {
		met = "**missed**"
	}
	b.printf("| %s | %s | %s | %.2f | %.2f | %s |\n", work, show(ours), show(peer), ratio, target, met)
}

func (b *bench) targets() error {
	b.printf("| Work | Lattice | Peer | Ratio | Target | |\n|---|---|---|---|---|---|\n")
	if err := b.gates(); err != nil {
		return err
	}
	for _, s := range b.samples[:2] {
		for _, before := range []string{"", undo + " && " + edit} {
			jobs := []job{{dir: s.dir, args: []string{"bash", "-c", bare}}, b.lattice(s.dir, "judge --base main --skip proof"), b.lattice(s.dir, "judge --base main")}
			for i := range jobs {
				jobs[i].before = before
			}
			times, err := compare(b.runs, jobs...)
			if err = errors.Join(err, script(s.dir, undo)); err != nil {
				return err
			}
			when := map[bool]string{true: "again, unchanged", false: "after an edit"}[before == ""]
			b.row("Verdict without proof, "+s.name+", "+when+"; the bare commands", times[1].wall, times[0].wall, 1.25)
			b.row("Verdict with proof, "+s.name+", "+when+"; the bare commands", times[2].wall, times[0].wall, 3)
		}
	}
	return b.mutants()
}

func (b *bench) gates() error {
	dir := b.samples[1].dir
	jobs := []job{b.lattice(dir, ownGates)}
	if b.kernel != "" {
		// A fork of the shell Lattice keeps its files under another name.
		copied, home := filepath.Join(b.scratch, "shell"), filepath.Base(filepath.Dir(b.kernel))
		if err := errors.Join(
			os.CopyFS(copied, os.DirFS(dir)), os.Rename(filepath.Join(copied, "lattice"), filepath.Join(copied, "own")),
			os.Rename(filepath.Join(copied, "own"), filepath.Join(copied, home)), os.CopyFS(filepath.Join(copied, home, "kernel"), os.DirFS(b.kernel)),
		); err != nil {
			return err
		}
		gates := strings.ReplaceAll("K/bootstrap.sh check && K/gates/spec-lint.sh $0 && K/gates/ac-coverage.sh $0 . && K/gates/drift-check.sh $0 . && K/gates/compliance.sh $0", "K/", `bash "$1"/kernel/delivery/`)
		jobs = append(jobs, job{dir: copied, args: []string{"bash", "-c", gates, strings.Replace(specFile, "lattice", home, 1), home}})
	}
	times, err := compare(b.runs, jobs...)
	if err == nil {
		b.row("Own gates, large; the shell Lattice's", times[0].wall, append(times, timing{})[1].wall, 0.1)
	}
	return err
}

// mutants charges each tool its whole time, build included.
func (b *bench) mutants() error {
	dir := b.samples[1].dir
	result, err := b.lattice(dir, "judge --base main --json-out=-").once()
	var report evidence.Report
	if err = errors.Join(err, json.Unmarshal(result.output, &report)); err != nil {
		return err
	}
	var ours, peer time.Duration
	for _, step := range report.Steps {
		if step.Name == evidence.StepProof {
			ours = time.Duration(step.DurationMS) * time.Millisecond / sumOf(`(\d+) runs with broken code`, step.Note)
		}
	}
	if gremlins, err := exec.LookPath("gremlins"); err == nil {
		result, err := job{dir: dir, args: []string{gremlins, "unleash", "--timeout-coefficient", "20", "./internal/pricing"}}.once()
		if err != nil {
			return err
		}
		peer = result.wall / sumOf(`(?:Killed|Lived|Timed out): (\d+)`, string(result.output))
	}
	b.row("Time for each mutant, large; Gremlins'", ours, peer, 0.05)
	return nil
}

// sumOf adds up the numbers in a tool's summary. Without any, the whole time counts as one run's.
func sumOf(pattern, text string) (sum time.Duration) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		sum += time.Duration(n)
	}
	return max(sum, 1)
}

func show(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	default:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
}
