package drift_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	renewSpec = "lattice/specs/renew.yaml"
	renewCode = "desk/desk.go"
	renewYAML = "module: {id: REN-1}\ninterfaces:\n  - name: renew_loan\n    request:\n      loan_id: string\n      days: int\n    errors: [LOAN_OVERDUE]\n"
	renewGo   = "package desk\n\nconst ErrLoanOverdue = \"LOAN_OVERDUE\"\n\nfunc RenewLoan(loanID string, days int) error { return store(loanID, days) }\n"
)

func TestWhatAChangeOwesOfInterfaces(t *testing.T) {
	var (
		spec, built = write(renewSpec, renewYAML), write(renewCode, renewGo)
		nameless    = write(renewSpec, "spec_id: REN-1\ninput_contract: {loan_id: string, days: int}\n")
		touch       = replace(code, "NAME", "TITLE")
		retype      = replace(renewCode, "days int", "days string")
		named       = commit("Renew\n\nSpec: REN-1")
		proto       = write("api/desk.proto", "syntax = \"proto3\";\nservice Desk { rpc Renew(Ask) returns (Loan); }\nmessage Ask { int32 days = 1; }\nmessage Loan {}\n")
		server      = write(renewCode, "package desk\n\nfunc (s *Server) Renew(in *pb.Ask) (*pb.Loan, error) { return s.renew(in) }\n")
		served      = []edit{fineSpec("verified", "\nSee `api/desk.proto`.\n"), proto, server}
	)
	for name, c := range map[string]struct {
		base, head []edit
		want       string
	}{
		"a spec with its code":    {nil, []edit{spec, built}, ""},
		"without its function":    {nil, []edit{spec, built, replace(renewCode, "RenewLoan", "Extend")}, "fail interface-drift"},
		"without its error":       {nil, []edit{spec, built, replace(renewSpec, "OVERDUE", "OVERDUE, LOAN_LOST")}, "fail interface-drift"},
		"a spec before its code":  {nil, []edit{spec}, ""},
		"which binds no other":    {[]edit{spec}, []edit{touch}, ""},
		"until one builds it":     {[]edit{spec}, []edit{built, retype}, "fail interface-drift"},
		"delivered in parts":      {[]edit{write(renewSpec, renewYAML+"acceptance: [{id: A-1, desc: It renews}]\n")}, []edit{touch, commit("Start\n\nSpec: REN-1\nCriteria: A-1")}, ""},
		"drift introduced":        {[]edit{spec, built}, []edit{retype}, "fail interface-drift"},
		"drift on the base":       {[]edit{spec, built, retype}, []edit{touch}, "advice base-drift"},
		"the same, owed":          {[]edit{spec, built, retype}, []edit{touch, named}, "fail interface-drift"},
		"deprecated":              {[]edit{write(renewSpec, renewYAML+"status: deprecated"), built}, []edit{retype}, ""},
		"superseded":              {[]edit{spec, built}, []edit{retype, write("lattice/specs/next.yml", strings.Replace(renewYAML, ": int", ": string", 1))}, ""},
		"made unreadable":         {[]edit{spec, built}, []edit{replace(renewCode, "days int", "rest any")}, "needs_human contract-unverified"},
		"an unknown language":     {nil, []edit{spec, write("desk.rb", "def renew_loan; end\n")}, "needs_human contract-unverified"},
		"no name, and a match":    {nil, []edit{nameless, built, replace(renewCode, "const", "//")}, ""},
		"no name, and no match":   {nil, []edit{nameless, touch}, "needs_human contract-unverified"},
		"no name, a match broken": {[]edit{nameless, built}, []edit{retype}, "fail interface-drift"},
		"a service with its code": {nil, served, ""},
		"a service before it":     {nil, []edit{fineSpec("planned", "\nSee desk.proto.\n"), proto}, ""},
		"a server removed":        {served, []edit{write(renewCode, "package desk\n")}, "fail interface-drift"},
		"an rpc added unserved":   {served, []edit{replace("api/desk.proto", "rpc", "rpc Ask(Ask) returns (Loan); rpc"), touch}, "fail interface-drift"},
		"a message's field lost":  {served, []edit{replace("api/desk.proto", "int32 days = 1;", "")}, "needs_human service-changed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var found []string
			for _, finding := range judge(t, c.base, c.head).Findings {
				found = append(found, string(finding.Severity)+" "+finding.Rule)
			}
			assert.Equal(t, c.want, strings.Join(found, ", "))
		})
	}
}

func TestAnInterfaceFindingShowsBothLines(t *testing.T) {
	report := judge(t, nil, []edit{write(renewSpec, renewYAML), write(renewCode, renewGo), replace(renewCode, "loanID string", "loanNo string")})
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "request field renew_loan.loan_id: string (lattice/specs/renew.yaml:5)", report.Findings[0].Expected)
	assert.Equal(t, "found loanNo string (desk/desk.go:5)", report.Findings[0].Seen)
}
