package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"lattice/app/attest"
	"lattice/judge/evidence"
	"lattice/judge/workspace"
)

var fullCommit = regexp.MustCompile(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)

type verifyFlags struct {
	key, commit, repository, base string
	json                          bool
}

// verification is the answer. It says nothing of a record that the key did not sign.
type verification struct {
	Verified bool             `json:"verified"`
	Signed   bool             `json:"signed"`
	Problem  string           `json:"problem,omitempty"`
	Record   *evidence.Report `json:"record,omitempty"`
}

func verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify RECORD --key FILE",
		Short: "Check a signed record offline, against a commit",
		Long: `Check that the service signed a record, that it is of the commit, and that its
verdict is a whole pass. The service's public key is at ` + attest.KeyPath + `.

Exit codes:
  0  signed, of this commit, and passed
  1  changed, unsigned, signed by another key, or of something else
  2  signed and of this commit, but not a whole pass
  3  could not check`,
		Example: "  lattice verify record.json --key lattice.pem --commit HEAD --repository acme/shop --base main",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return flags.run(cmd.Context(), args[0]) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.key, "key", "", "the service's public key `FILE` (required)")
	f.StringVar(&flags.commit, "commit", "HEAD", "a full commit id, or a `REF` of the current repository")
	f.StringVar(&flags.repository, "repository", "", "also require this `OWNER/NAME`")
	f.StringVar(&flags.base, "base", "", "also require the rules of this `BRANCH`")
	f.BoolVar(&flags.json, "json", false, "answer in JSON")
	return cmd
}

func (flags *verifyFlags) run(ctx context.Context, file string) error {
	if flags.key == "" {
		return errors.New("--key must name the service's public key")
	}
	key, err := os.ReadFile(flags.key)
	if err != nil {
		return err
	}
	verifier, err := attest.NewVerifier(key)
	if err != nil {
		return fmt.Errorf("%s: %w", flags.key, err)
	}
	commit, err := resolveCommit(ctx, flags.commit)
	if err != nil {
		return fmt.Errorf("--commit %q is not a full commit id, and: %w", flags.commit, err)
	}
	envelope, err := os.ReadFile(file)
	if err != nil {
		return err
	}

	var answer verification
	code := exitCode(1)
	report, problem := verifier.Open(ctx, envelope)
	if problem == nil {
		answer.Signed, answer.Record = true, &report
		problem = flags.mismatch(report, commit)
	}
	if problem == nil {
		if code, problem = 0, attest.Passes(report); problem != nil {
			code, problem = 2, fmt.Errorf("the record is genuine, but %w", problem)
		}
	}
	if answer.Verified = problem == nil; !answer.Verified {
		answer.Problem = problem.Error()
	}
	if flags.json {
		return cmp.Or[error](json.NewEncoder(os.Stdout).Encode(answer), code)
	}
	answer.print()
	return code
}

func (flags *verifyFlags) mismatch(report evidence.Report, commit string) error {
	switch {
	case report.HeadSHA != commit:
		return fmt.Errorf("the record is of the commit %s, not %s", report.HeadSHA, commit)
	case flags.repository != "" && !strings.EqualFold(flags.repository, report.Origin.Repository):
		return fmt.Errorf("the record is of the repository %q, not %q", report.Origin.Repository, flags.repository)
	case flags.base != "" && flags.base != report.BaseRef:
		return fmt.Errorf("the record is under the rules of %q, not %q", report.BaseRef, flags.base)
	}
	return nil
}

func (v verification) print() {
	if !v.Verified {
		fmt.Println("Refused:", v.Problem)
		return
	}
	r := v.Record
	fmt.Printf("Verified: %s passed in %s#%d, under the rules of %q at %.7s\n%s\n", r.HeadSHA, r.Origin.Repository, r.Origin.PullRequest, r.BaseRef, r.BaseSHA, r.Headline)
}

func resolveCommit(ctx context.Context, name string) (string, error) {
	if fullCommit.MatchString(name) {
		return strings.ToLower(name), nil
	}
	repo, err := workspace.OpenLocal(ctx, ".")
	if err != nil {
		return "", err
	}
	defer repo.Close()
	return repo.Resolve(ctx, name)
}
