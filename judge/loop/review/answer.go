package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/evidence"
)

const (
	maxAnswerBytes = 256 << 10
	maxRemarks     = 200
)

// opinions go from best to worst.
var opinions = []evidence.Opinion{evidence.OpinionPass, evidence.OpinionCannotVerify, evidence.OpinionFail}

type axis struct {
	name    string
	opinion *evidence.Opinion
}

func axesOf(a *evidence.Axes) []axis {
	return []axis{{"spec_compliance", &a.SpecCompliance}, {"code_quality", &a.CodeQuality}, {"test_coverage", &a.TestCoverage}, {"risk", &a.Risk}}
}

// readAnswer reads a review summary. Its verdict is the worst of the axes and
// of the verdict that it states, if it states one.
func readAnswer(answer []byte) (*evidence.Review, error) {
	if len(answer) > maxAnswerBytes {
		return nil, fmt.Errorf("it is over the limit of %d KiB", maxAnswerBytes>>10)
	}
	var given struct {
		Verdict         evidence.Opinion         `json:"verdict"`
		Axes            evidence.Axes            `json:"axes"`
		Findings        []evidence.ReviewFinding `json:"findings"`
		EvidenceChecked []string                 `json:"evidence_checked"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(answer, []byte("\uFEFF")), &given); err != nil {
		return nil, fmt.Errorf("it is not one review summary in JSON: %w", err)
	}
	if len(given.Findings) > maxRemarks {
		return nil, fmt.Errorf("it is over the limit of %d findings", maxRemarks)
	}
	stated := axesOf(&given.Axes)
	if given.Verdict != "" {
		stated = append(stated, axis{"verdict", &given.Verdict})
	}
	var worst int
	for _, axis := range stated {
		word := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(*axis.opinion))), "-", "_")
		rank := slices.Index(opinions, evidence.Opinion(word))
		if rank < 0 {
			return nil, fmt.Errorf("%s must be pass, fail or cannot_verify, not %.40q", axis.name, *axis.opinion)
		}
		*axis.opinion, worst = opinions[rank], max(worst, rank)
	}
	return &evidence.Review{
		SchemaVersion: "lattice.review-summary.v1", Kind: "review-summary", CreatedAt: time.Now().UTC(), Verdict: opinions[worst], Axes: given.Axes,
		Findings: append([]evidence.ReviewFinding{}, given.Findings...), EvidenceChecked: append([]string{}, given.EvidenceChecked...),
	}, nil
}
