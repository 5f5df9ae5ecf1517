// Package attest signs records, as in-toto statements in DSSE envelopes, and verifies them.
package attest

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"lattice/judge/evidence"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	predicateType = "urn:lattice:eval-run:v1"
)

// Sign returns the envelope of a statement whose subject is the report's
// commit, and whose predicate is the report. The same report gives the same bytes.
func (s *Signer) Sign(ctx context.Context, report evidence.Report) ([]byte, error) {
	record, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	statement := &intoto.Statement{
		Type: intoto.StatementTypeUri, PredicateType: predicateType, Predicate: &structpb.Struct{},
		Subject: []*intoto.ResourceDescriptor{{Name: report.Origin.Repository, Digest: map[string]string{intoto.AlgorithmGitCommit.String(): report.HeadSHA}}},
	}
	if err := protojson.Unmarshal(record, statement.Predicate); err != nil {
		return nil, err
	}
	spaced, err := protojson.Marshal(statement)
	if err != nil {
		return nil, err
	}
	// protojson varies its spaces from build to build, on purpose.
	var payload bytes.Buffer
	if err := json.Compact(&payload, spaced); err != nil {
		return nil, err
	}
	envelope, err := s.envelopes.SignPayload(ctx, payloadType, payload.Bytes())
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope)
}

// Open returns the report in an envelope that this key signed. That says
// nothing of the verdict: see Passes.
func (v *Verifier) Open(ctx context.Context, content []byte) (report evidence.Report, _ error) {
	envelope, err := readEnvelope(content)
	if err != nil {
		return report, err
	}
	_, payload, err := v.envelopes.VerifyAndDecode(ctx, envelope)
	if err != nil {
		return report, errors.New("the signature does not match: the record was changed, or another key signed it")
	}
	var statement intoto.Statement
	if err := errors.Join(protojson.Unmarshal(payload, &statement), statement.Validate()); err != nil {
		return report, fmt.Errorf("the payload is no in-toto statement: %w", err)
	}
	if envelope.PayloadType != payloadType || statement.GetPredicateType() != predicateType {
		return report, errors.New("the statement is not a record of Lattice")
	}
	record, err := protojson.Marshal(statement.GetPredicate())
	if err != nil {
		return report, err
	}
	err = json.Unmarshal(record, &report)
	return report, err
}

// readEnvelope takes only the spelling that Sign writes, white space aside. The
// signature covers neither the case of JSON keys nor the spare bits of base64.
func readEnvelope(content []byte) (*dsse.Envelope, error) {
	var compact bytes.Buffer
	var envelope dsse.Envelope
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	if err := json.Compact(&compact, content); err != nil {
		return nil, fmt.Errorf("the file is not JSON: %w", err)
	}
	if err := json.Unmarshal(content, &envelope); err != nil || len(envelope.Signatures) == 0 {
		return nil, errors.New("the file is not a signed record: only the service signs, and its records are DSSE envelopes")
	}
	exact := dsse.Envelope{
		PayloadType: envelope.PayloadType, Payload: respelled(envelope.Payload),
		Signatures: []dsse.Signature{{KeyID: envelope.Signatures[0].KeyID, Sig: respelled(envelope.Signatures[0].Sig)}},
	}
	if written, err := json.Marshal(exact); err != nil || !bytes.Equal(written, compact.Bytes()) {
		return nil, errors.New("the envelope was changed after it was signed")
	}
	return &envelope, nil
}

func respelled(text string) string {
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return base64.StdEncoding.EncodeToString(decoded)
}

// Passes returns why a report is not a whole pass, or nil.
func Passes(report evidence.Report) error {
	switch {
	case report.Verdict != evidence.VerdictPass:
		return fmt.Errorf("its verdict is %s", report.Verdict)
	case report.Partial:
		return errors.New("the run was partial, and left steps unchecked")
	case report.Uncommitted:
		return errors.New("the run judged uncommitted work")
	}
	return nil
}
