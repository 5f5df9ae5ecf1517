package plan

import (
	"fmt"

	"lattice/judge/spec"
)

// KnowledgeSection holds the decision on whether any rule needs updating.
var KnowledgeSection = Section{"Knowledge Candidates", "知识候选"}

// Verified is a verify.md. One that was written by hand has only Knowledge.
type Verified struct {
	RunID string
	// Verdict is the judge's.
	Verdict string
	// Work is the digest of the work that was judged.
	Work      string
	Knowledge string

	sealed string
}

// ReadVerified reads a verify.md. One that cannot be read says nothing.
func ReadVerified(content []byte) *Verified {
	note, _ := spec.ParseNote(content)
	return &Verified{
		RunID: note.Fields["run_id"].Text, Verdict: note.Fields["verdict"].Text, Work: note.Fields["work_digest"].Text,
		Knowledge: textUnder(note, KnowledgeSection), sealed: note.Fields["seal"].Text,
	}
}

// Seal is a checksum of a run and the criteria that it judged. Like a review's, it proves no origin.
func (v Verified) Seal(s *spec.Spec) string {
	values := []string{v.RunID, v.Verdict, v.Work, s.ID}
	for _, c := range s.Criteria {
		values = append(values, c.ID, spec.Meaning(c.Text), fmt.Sprint(c.Marks))
	}
	return seal(values...)
}

// Covers reports whether the file was written from a run on the spec's criteria as they now stand.
func (v Verified) Covers(s *spec.Spec) bool { return v.sealed == v.Seal(s) }
