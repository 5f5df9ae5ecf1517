package plan

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"lattice/judge/knowledge"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// The folders that the workflow writes to.
const (
	// StateDir holds audit records.
	StateDir = "lattice/state"
	// EvidenceDir holds briefs, packages and evidence. No decision rests on what is in it.
	EvidenceDir = ".lattice/sdd"
)

// Body is what a spec says, apart from its front matter and its line endings.
func Body(s *spec.Spec) []byte {
	if s.YAML != nil {
		return []byte(s.YAML.Root.Flat())
	}
	var text bytes.Buffer
	for _, line := range s.Lines {
		fmt.Fprintln(&text, line.Source)
	}
	for _, block := range s.Code {
		fmt.Fprintln(&text, block.Text)
	}
	return text.Bytes()
}

// Digest identifies the work that a review sees: the spec's text, and every file
// apart from those that only record progress. A commit or a clone leaves it as it is.
func Digest(s *spec.Spec, tree *workspace.Tree, specsDir string) string {
	sum := sha256.New()
	sum.Write(Body(s))
	for _, file := range slices.Concat(tree.Paths(), tree.Links, tree.Submodules) {
		if !recordsProgress(s, file, specsDir) {
			fmt.Fprintf(sum, "%q %s\n", file, tree.Identity(file))
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

func recordsProgress(s *spec.Spec, file, specsDir string) bool {
	name := path.Base(file)
	if slices.Contains([]string{"spec.md", PlanFile, ReviewFile, VerificationFile, "summary.md"}, name) {
		if file == Beside(s, name) || path.Dir(path.Dir(file)) == specsDir {
			return true
		}
	}
	return file == s.Path || file == Path(s) ||
		slices.ContainsFunc([]string{StateDir, EvidenceDir, knowledge.DraftsDir}, func(dir string) bool { return spec.Covers(dir, file) })
}

// Reviews is the versions of a review.md that give a verdict.
type Reviews []*Review

// ReadReviews keeps the order of the versions.
func ReadReviews(versions [][]byte) (reviews Reviews) {
	for _, content := range versions {
		if review, _ := ReadReview(content); review.Verdict != "" {
			reviews = append(reviews, review)
		}
	}
	return reviews
}

// Failed reports whether any of them failed the work with this digest.
func (all Reviews) Failed(digest string) bool {
	return slices.ContainsFunc(all, func(r *Review) bool { return r != nil && r.Verdict == Fail && r.Work == digest })
}
