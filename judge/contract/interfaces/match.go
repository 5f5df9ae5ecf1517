package interfaces

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
	"lattice/judge/lang/signature"
)

// Code is the signatures of one commit, arranged for checking.
type Code struct {
	functions map[string][]*signature.Function
	shapes    map[string][]*signature.Shape
	gaps      []contract.Gap
}

// Index arranges some files. The gaps are where there may be other functions.
func Index(files []*signature.File, gaps []contract.Gap) *Code {
	c := &Code{map[string][]*signature.Function{}, map[string][]*signature.Shape{}, gaps}
	for _, file := range files {
		for i, f := range file.Functions {
			if owner := key(f.Owner); !strings.HasPrefix(owner, "unimplemented") && !strings.HasPrefix(owner, "mock") && !strings.HasPrefix(owner, "fake") {
				c.functions[key(f.Name)] = append(c.functions[key(f.Name)], &file.Functions[i])
			}
		}
		for i, shape := range file.Shapes {
			c.shapes[shape.Name] = append(c.shapes[shape.Name], &file.Shapes[i])
		}
		if file.Fault != "" {
			c.gaps = append(c.gaps, contract.Gap{Kind: Kind, Reason: file.Fault, Place: file.Place(0)})
		}
	}
	return c
}

// Result is what the code makes of one promise: an operation, or one of its fields.
type Result struct {
	// What names the promise, and Type is its stated type.
	What, Type string
	contract.Place
	State compare.State
	// Seen is the code's version, the nearest match or the cause of doubt, and At its place.
	Seen string
	At   contract.Place
}

// Match is the function that comes closest to an operation.
type Match struct {
	// Function is its name, or empty when there is none.
	Function string
	// Results starts with the operation's own. Without a function, it has no others.
	Results []Result
}

// Count is the number of promises in a state.
func (m Match) Count(state compare.State) int {
	count := 0
	for _, r := range m.Results {
		if r.State == state {
			count++
		}
	}
	return count
}

// Holds reports whether every promise is kept.
func (m Match) Holds() bool { return m.Count(compare.Kept) == len(m.Results) }

// Check looks for an operation. One without a name is kept by any function that has just its
// inputs and all its outputs; failing that, it is held against the function named formerly, which kept it before.
func (c *Code) Check(op Operation, formerly string) Match {
	own := op.promise()
	if op.Name == "" {
		return c.checkNameless(op, formerly)
	}
	if best := c.best(op, own, c.functions[key(op.Name)]); best.Function != "" {
		return best
	}
	if len(c.gaps) > 0 {
		own.State, own.Seen, own.At = compare.Unknown, c.gaps[0].Reason, c.gaps[0].Place
	} else if name := nearest(op.Name, slices.Sorted(maps.Keys(c.functions))); name != "" {
		f := c.functions[name][0]
		if own.Seen, own.At = "found "+f.Name, f.Place; name == key(op.Name) {
			own.Seen += fmt.Sprintf(", which does not serve %s and %s", op.Takes, op.Gives)
		}
	}
	return Match{Results: []Result{own}}
}

func (c *Code) checkNameless(op Operation, formerly string) Match {
	own := op.promise()
	var all []*signature.Function
	for _, name := range slices.Sorted(maps.Keys(c.functions)) {
		all = append(all, c.functions[name]...)
	}
	// With no name to go by, a function that takes other values too is likely to be about something else.
	all = slices.DeleteFunc(all, func(f *signature.Function) bool { return c.hasSpareValue(c.gather(op.Request, f.Params)) })
	best := c.best(op, own, all)
	if best.Function != "" && best.Holds() {
		return best
	}
	if former := c.best(op, own, c.functions[key(formerly)]); formerly != "" && former.Function != "" {
		return former
	}
	own.State, own.Seen = compare.Unknown, "the spec names no function, and none was found that takes its inputs and returns its outputs"
	if best.Count(compare.Kept) > 1 {
		lacking := best.Results[slices.IndexFunc(best.Results, func(r Result) bool { return r.State != compare.Kept })]
		own.Seen, own.At = fmt.Sprintf("%s; the nearest is %s, which does not show the %s", own.Seen, best.Function, lacking.What), best.Results[0].At
	}
	return Match{Results: []Result{own}}
}

// best prefers the function that keeps most, and then the one that breaks least.
func (c *Code) best(op Operation, own Result, candidates []*signature.Function) Match {
	var best Match
	for _, f := range candidates {
		own.State, own.Seen, own.At = compare.Kept, "found "+f.Name, f.Place
		m := Match{Function: f.Name, Results: []Result{own}}
		switch {
		case f.Indirect:
			m.Results[0].State, m.Results[0].Seen = compare.Unknown, f.Name+" is not written as a function"
		case op.Service != "":
			if !c.matchRPC(&m, op, f) {
				continue
			}
		default:
			m.Results = append(m.Results, c.matchFields("request", op.Name, op.Request, f.Params, f.Place)...)
			m.Results = append(m.Results, c.matchResponse(op, f)...)
		}
		if best.Function == "" || cmp.Or(m.Count(compare.Kept)-best.Count(compare.Kept), m.Count(compare.Unknown)-best.Count(compare.Unknown)) > 0 {
			best = m
		}
	}
	return best
}

// matchRPC reports whether a function may serve an rpc. Messages that the commit
// does not declare are made from the .proto file, and so cannot differ from it.
func (c *Code) matchRPC(m *Match, op Operation, f *signature.Function) bool {
	members := slices.Concat(f.Params, f.Results)
	has := func(wanted func(signature.Member) bool) bool { return slices.ContainsFunc(members, wanted) }
	message := func(name string) (signature.Type, bool) {
		for _, member := range members {
			for _, t := range append(slices.Clip(member.Type.Args), member.Type) {
				if t.Name == name || strings.HasSuffix(t.Name, "_"+name) {
					return t, true
				}
			}
		}
		return signature.Type{}, name == "Empty"
	}
	takes, isTaken := message(op.Takes)
	gives, isGiven := message(op.Gives)
	switch {
	case strings.HasSuffix(key(f.Owner), "client"):
		return false
	case isTaken && isGiven:
	case slices.ContainsFunc(f.Bases, func(t signature.Type) bool { return t.Name == op.Service+"Servicer" }):
	case has(func(m signature.Member) bool { return m.Type.Name == op.Service+"_"+op.Name+"Server" }):
	// Outside Go, a server may spell one of the messages in its own way.
	case path.Ext(f.File) != ".go" && takes.Name+gives.Name != "", has(isUntyped):
		m.Results[0].State, m.Results[0].Seen = compare.Unknown, f.Name+" does not state its messages"
		return true
	default:
		return false
	}
	for _, side := range []struct {
		name   string
		fields []Field
		t      signature.Type
	}{{"request", op.Request, takes}, {"response", op.Response, gives}} {
		shape := c.declared(side.t, f.File)
		results := c.matchFields(side.name, op.qualified(), side.fields, []signature.Member{{Type: side.t, Place: f.Place}}, f.Place)
		for i := range results {
			if shape == nil {
				results[i].State = compare.Kept
			}
		}
		m.Results = append(m.Results, results...)
	}
	return true
}

func (c *Code) matchResponse(op Operation, f *signature.Function) []Result {
	results := slices.DeleteFunc(slices.Clone(f.Results), func(m signature.Member) bool { return c.resolve(m.Type, m.File).family == nothing })
	if len(results) == 0 {
		// A function that returns nothing may answer through a parameter.
		for _, p := range f.Params {
			if r := c.resolve(p.Type, p.File); r.Inline == nil && r.family == "" || strings.Contains(p.Type.Name, "Reply") || strings.Contains(p.Type.Name, "Resp") {
				results = append(results, signature.Member{Type: p.Type, Place: p.Place})
			}
		}
	}
	// Plain values without names can only be told by their order.
	if op.Name != "" && len(results) == len(op.Response) {
		for i, m := range results {
			if family := c.resolve(m.Type, m.File).family; len(m.Names) == 0 && family != "" && family != object && (family != list || familyOf(op.Response[i].Type) == list) {
				results[i].Names = []string{op.Response[i].Name}
			}
		}
	}
	return c.matchFields("response", op.Name, op.Response, results, f.Place)
}

func (c *Code) matchFields(side, owner string, fields []Field, members []signature.Member, where contract.Place) []Result {
	p := c.gather(fields, members)
	byName := map[string]signature.Member{}
	var spare []string
	for _, member := range slices.Backward(p.members) {
		for _, name := range member.Names {
			if byName[key(name)] = member; !p.isPromised(name) {
				spare = append(spare, key(name))
			}
		}
	}
	var results []Result
	for _, field := range fields {
		r := field.promise(side, owner)
		r.Seen, r.At = "not in the "+side, where
		member, found := byName[key(field.Name)]
		switch {
		case found && agree(familyOf(field.Type), c.resolve(member.Type, member.File).family):
			r.State = compare.Kept
		case found:
			r.State = compare.Differs
		case p.opaque != nil:
			r.State, r.At = compare.Unknown, p.opaque.Place
			r.Seen = "not in the " + side + ", unless inside " + cmp.Or(describe(*p.opaque), "the result") + ", whose fields cannot be read"
		default:
			member, found = byName[nearest(field.Name, spare)]
		}
		if found {
			r.Seen, r.At = "found "+describe(member), member.Place
		}
		if results = append(results, r); r.State == compare.Kept && len(field.Fields) > 0 {
			member.Names = nil
			results = append(results, c.matchFields(side, strings.TrimPrefix(owner+"."+field.Name, "."), field.Fields, []signature.Member{member}, member.Place)...)
		}
	}
	return results
}

func isUntyped(m signature.Member) bool {
	return m.Type.Name == "" && m.Type.Inline == nil || m.Type.Name == "any"
}

func describe(m signature.Member) string {
	return strings.TrimSpace(strings.Join(m.Names, "/") + " " + m.Type.Name)
}

// maxName bounds the edit distance, which is quadratic.
const maxName = 100

// nearest returns the key that a name may have been meant as, or an empty string.
func nearest(name string, keys []string) string {
	best, wanted := "", key(name)
	least := len(wanted)/2 + 1
	for _, candidate := range keys {
		if max(len(candidate), len(wanted)) > maxName {
			continue
		}
		if distance := levenshtein.ComputeDistance(wanted, candidate); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
