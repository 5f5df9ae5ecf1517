package author

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"lattice/judge/knowledge"
	"lattice/judge/plan"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

const stateDir = "lattice/state"

// body is what a spec says, apart from its front matter and its line endings.
func (w *work) body() []byte {
	if w.YAML != nil {
		return []byte(w.YAML.Root.Flat())
	}
	var text bytes.Buffer
	for _, line := range w.Lines {
		fmt.Fprintln(&text, line.Source)
	}
	for _, block := range w.Code {
		fmt.Fprintln(&text, block.Text)
	}
	return text.Bytes()
}

// digest identifies the work: the spec's text and every file that git does not
// ignore, apart from those that only record progress. A commit or a clone leaves it as it is.
func (d *Desk) digest(ctx context.Context, w *work) (string, error) {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	sum.Write(w.body())
	for _, file := range slices.Concat(tree.Paths(), tree.Links, tree.Submodules) {
		if !d.recordsProgress(w, file) {
			fmt.Fprintf(sum, "%q %s\n", file, tree.Identity(file))
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), nil
}

func (d *Desk) recordsProgress(w *work, file string) bool {
	name := path.Base(file)
	if slices.Contains([]string{"spec.md", plan.PlanFile, plan.ReviewFile, plan.VerificationFile, "summary.md"}, name) {
		if file == w.beside(name) || path.Dir(path.Dir(file)) == d.specs.Dir {
			return true
		}
	}
	return file == w.Path || file == w.planFile ||
		slices.ContainsFunc([]string{stateDir, evidenceDir, knowledge.DraftsDir}, func(dir string) bool { return spec.Covers(dir, file) })
}

// failedBefore reports whether this very work has failed a review, by this
// clone's memory or by any version of review.md in the history.
func (d *Desk) failedBefore(ctx context.Context, w *work, task, digest string) (bool, error) {
	if known := w.memory.failed(task, digest); known || task != wholeBranch {
		return known, nil
	}
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return false, err
	}
	defer repo.Close()
	versions, err := repo.Versions(ctx, "HEAD", w.beside(plan.ReviewFile))
	reviews := []*plan.Review{w.Review}
	for _, content := range versions {
		review, _ := plan.ReadReview(content)
		reviews = append(reviews, review)
	}
	return slices.ContainsFunc(reviews, func(r *plan.Review) bool { return r != nil && r.Verdict == plan.Fail && r.Work == digest }), err
}
