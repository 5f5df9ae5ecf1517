package drift

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/change"
	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/contract/interfaces"
	"lattice/judge/contract/provided"
	"lattice/judge/evidence"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// interfaceSpec is what one spec promises of interfaces, and how that binds the change.
type interfaceSpec struct {
	*interfaces.Spec
	// former is nil when the spec is new.
	former *interfaces.Spec
	// own is true when the change alters or names the spec, and partial when it has a Criteria: line for it.
	own, partial bool
	duty         duty
}

// interfaceSide is one commit's code, read when first asked for.
type interfaceSide struct {
	signatures func() *interfaces.Code
	codes      func() *compare.Code
}

type interfaceInquiry struct {
	*inquiry
	before, after interfaceSide
	// writesCode leaves out .proto files, which can be agreed before their code.
	writesCode bool
}

// outcomes is what the head and the base make of one promise.
type outcomes struct {
	interfaces.Result
	before compare.State
}

func (q *inquiry) checkInterfaces() []evidence.Finding {
	specs, c := interfaceSpecs(q.change), q.change
	if len(specs) == 0 {
		return nil
	}
	var changed []string
	for _, file := range c.Files {
		changed = append(changed, file.Path)
	}
	signatures := func(tree *workspace.Tree) func() *interfaces.Code {
		return sync.OnceValue(func() *interfaces.Code {
			return interfaces.Index(catalog.Signatures(c.Parser, tree), provided.Unread(tree, changed, interfaces.Kind))
		})
	}
	baseCodes, headCodes := c.Provides([]contract.Kind{contract.ErrorCodes})
	iq := interfaceInquiry{
		inquiry: q, before: interfaceSide{signatures(c.MergeBase), baseCodes}, after: interfaceSide{signatures(c.Head), headCodes},
		writesCode: slices.ContainsFunc(c.Production(), func(file change.File) bool { return path.Ext(file.Path) != ".proto" }),
	}
	for _, s := range specs {
		s.duty = iq.dutyTo(s)
	}
	// Of two specs with one interface, the one that binds more answers for it.
	slices.SortStableFunc(specs, func(a, b *interfaceSpec) int { return int(b.duty - a.duty) })
	var findings []evidence.Finding
	owed := map[string]bool{}
	for _, s := range specs {
		if s.duty != none {
			findings = slices.Concat(findings, iq.checkSpec(s, owed), iq.lostRPCs(s))
		}
		findings = append(findings, iq.unreadableInterfaces(s)...)
	}
	return findings
}

func interfaceSpecs(c *change.Change) []*interfaceSpec {
	var specs []*interfaceSpec
	formers := map[string]*interfaces.Spec{}
	for _, s := range c.BaseSpecs {
		formers[s.Path] = interfaces.Read(c.MergeBase, s)
	}
	for _, from := range c.HeadSpecs {
		s := &interfaceSpec{Spec: interfaces.Read(c.Head, from), former: formers[from.Path]}
		if s.Spec == nil && s.former == nil {
			continue
		}
		s.Spec = cmp.Or(s.Spec, &interfaces.Spec{ID: from.ID, Path: from.Path, Status: from.Status})
		if i := slices.IndexFunc(c.Specs, func(own *change.Spec) bool { return own.Path == from.Path && !own.OnlyDepends() }); i >= 0 {
			s.own, s.partial = true, c.Specs[i].Promised != nil
		}
		specs = append(specs, s)
	}
	return slices.DeleteFunc(specs, func(s *interfaceSpec) bool { return s.Status == spec.Deprecated })
}

func (q interfaceInquiry) dutyTo(s *interfaceSpec) duty {
	owed := inFull
	if s.partial && !s.Status.Built() {
		owed = inPart
	}
	switch {
	case s.own && (q.writesCode || s.Status.Built()):
		return owed
	case s.Status.Built(), s.former != nil && s.former.Status.Built():
		return toKeep
	case s.former == nil:
		return none
	}
	landed, started := true, false
	for _, op := range s.former.Operations {
		before, after := q.before.signatures().Check(op, ""), q.after.signatures().Check(op, "")
		// A spec with no status cannot say that it is implemented, so its functions do.
		landed = landed && (before.Holds() || s.Status == "" && before.Function != "")
		// A function with the name alone may be there for another reason.
		kept := after.Count(compare.Kept)
		started = started || kept > before.Count(compare.Kept) && (kept > 1 || after.Holds())
	}
	switch {
	case landed && len(s.former.Operations) > 0:
		return toKeep
	case started:
		return owed
	default:
		return none
	}
}

// results judges a spec's promises, but for the interfaces that an owed spec has taken over.
func (q interfaceInquiry) results(s *interfaceSpec, owed map[string]bool) []outcomes {
	var all []outcomes
	for _, op := range s.Operations {
		id := op.ID()
		if owed[id] && s.duty == toKeep {
			continue
		}
		owed[id] = op.Name != "" && s.duty >= inPart
		after, before := q.after.signatures().Check(op, ""), map[string]compare.State{}
		if !after.Holds() {
			had := q.before.signatures().Check(op, "")
			if op.Name == "" && had.Holds() {
				after = q.after.signatures().Check(op, had.Function)
			}
			for _, r := range had.Results {
				before[r.What] = r.State
			}
		}
		for _, r := range after.Results {
			all = append(all, outcomes{r, before[r.What]})
		}
	}
	for _, code := range s.Errors {
		all = append(all, q.errorResult(contract.Term{Part: contract.OfErrorCode, Code: code, Place: code.Place}))
	}
	return all
}

func (q interfaceInquiry) errorResult(term contract.Term) outcomes {
	code := q.after.codes()
	now := code.Check(term)
	o := outcomes{Result: interfaces.Result{What: "error code " + term.Name(), Place: term.Place, State: now.State, Seen: now.Gap.Reason, At: now.Gap.Place}}
	if q.offered[now.Found.ID()] = true; now.State == compare.Kept {
		return o
	}
	o.before = q.before.codes().Check(term).State
	if now.State == compare.Missing && code.Blind(term) && o.before != compare.Kept {
		o.State, o.Seen = compare.Unknown, "no error code was found, so the code may use a form that Lattice does not read"
	} else if now.State == compare.Missing && q.tally[broken] <= maxHints {
		now.Found, _ = code.Nearest(term, func(contract.Term) bool { return true })
	}
	if now.Found.Part != "" {
		o.Seen, o.At = "found "+now.Found.String(), now.Found.Place
	}
	return o
}

func (q interfaceInquiry) checkSpec(s *interfaceSpec, owed map[string]bool) []evidence.Finding {
	var findings []evidence.Finding
	var doubts, old []outcomes
	agreed := s.former.Promises()
	for _, o := range q.results(s, owed) {
		// A .proto file can gain an rpc while the spec that names it stays as it is.
		_, wasAgreed := agreed[o.What]
		addedWithCode := s.Status.Built() && q.writesCode && !wasAgreed && path.Ext(o.File) == ".proto"
		builtWrongly := s.duty == inPart && o.State == compare.Differs && o.before != compare.Differs
		answerable := s.duty == inFull || o.before == compare.Kept || addedWithCode || builtWrongly
		id := fmt.Sprint(o.What, o.Place, answerable)
		if q.judged[id] {
			continue
		}
		q.judged[id] = true
		standing := drifted
		switch {
		case o.State == compare.Kept:
			standing = holds
		case answerable && o.State == compare.Unknown:
			standing, doubts = doubtful, append(doubts, o)
		case answerable:
			standing, findings = broken, append(findings, interfaceFailure(s, o))
		case s.duty == inPart || s.Status != "" && !s.Status.Built():
			standing = pending
		case o.State == compare.Unknown:
			standing = unseen
		default:
			old = append(old, o)
		}
		q.tally[standing]++
	}
	if len(doubts) > 0 {
		finding := gathered(s, doubts, unverified, evidence.NeedsHuman, "Some interfaces of "+s.ID+" cannot be checked")
		finding.Content += q.change.Content(q.change.Production())
		finding.Next = "State the types in the code, or a maintainer compares it with the spec and approves."
		findings = append(findings, finding)
	}
	if len(old) > 0 {
		finding := gathered(s, old, baseDrift, evidence.Advice, "The base already breaks the interfaces of "+s.ID)
		finding.Next = "This change is not the cause. Correct the code or the spec in another."
		findings = append(findings, finding)
	}
	return findings
}

func (o outcomes) promise() string { return strings.TrimSuffix(o.What+": "+o.Type, ": ") }

func (o outcomes) expected() string {
	return fmt.Sprintf("%s (%s)", o.promise(), evidence.Place(o.Place))
}

func (o outcomes) seen() string {
	if o.At.File == "" {
		return cmp.Or(o.Seen, "nothing like it")
	}
	return fmt.Sprintf("%s (%s)", o.Seen, evidence.Place(o.At))
}

func interfaceFailure(s *interfaceSpec, o outcomes) evidence.Finding {
	finding := evidence.Finding{
		Rule: interfaceDrift, Severity: evidence.Failure, Place: evidence.Place(o.Place), Subject: o.What,
		Message: fmt.Sprintf("The %s of %s is not in the code", o.What, s.ID), Expected: o.expected(), Seen: o.seen(), Content: o.promise() + "\n" + o.Seen,
		Next: "Make the code match the spec. A change to what was agreed goes in a spec, for a maintainer to approve.",
	}
	if o.State == compare.Differs {
		finding.Message, finding.Place = fmt.Sprintf("The %s of %s differs in the code", o.What, s.ID), evidence.Place(o.At)
	}
	return finding
}

func gathered(s *interfaceSpec, all []outcomes, rule string, severity evidence.Severity, message string) evidence.Finding {
	finding := evidence.Finding{
		Rule: rule, Severity: severity, Place: evidence.Place(all[0].Place), Subject: s.ID + " interfaces", Message: message,
		Expected: list(all, outcomes.expected), Seen: list(all, outcomes.seen),
	}
	for _, o := range all {
		finding.Content += o.promise() + "\n"
	}
	return finding
}

// lostRPCs asks about what a .proto file no longer promises: the code follows the file, so nothing else would notice.
func (q interfaceInquiry) lostRPCs(s *interfaceSpec) []evidence.Finding {
	if s.former == nil || s.duty != toKeep && !s.former.Status.Built() {
		return nil
	}
	var lost []outcomes
	now := s.Promises()
	for what, r := range s.former.Promises() {
		if kept, ok := now[what]; path.Ext(r.File) == ".proto" && (!ok || kept.Type != r.Type) {
			r.Seen = "removed or changed"
			lost = append(lost, outcomes{Result: r})
		}
	}
	if len(lost) == 0 {
		return nil
	}
	slices.SortFunc(lost, func(a, b outcomes) int { return cmp.Compare(a.What, b.What) })
	finding := gathered(s, lost, serviceChanged, evidence.NeedsHuman, "This change alters a service that "+s.ID+" promises")
	finding.Content += q.change.Head.ID(lost[0].File)
	finding.Next = "Restore it, or a maintainer approves the new contract."
	return []evidence.Finding{finding}
}

// unreadableInterfaces asks a person when the spec is owed, and else tells only the change that wrote them.
func (q interfaceInquiry) unreadableInterfaces(s *interfaceSpec) []evidence.Finding {
	var findings []evidence.Finding
	for _, gap := range s.Gaps {
		if s.duty >= inPart || q.changed[gap.File] {
			findings = append(findings, q.unreadableGap(s.ID, gap, s.duty))
		}
	}
	return findings
}
