package inspect

import (
	"cmp"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/interfaces"
	"lattice/judge/contract/promise"
	"lattice/judge/lang"
	"lattice/judge/spec"
)

// Interface is a function or an rpc that a spec promises.
type Interface struct {
	// Name is empty for a spec that gives only its input and output.
	Name     string  `json:"name"`
	Service  string  `json:"service,omitempty"`
	Request  []Field `json:"request"`
	Response []Field `json:"response"`
	contract.Place
}

// Field is a field of a request or response.
type Field struct {
	Name   string  `json:"name"`
	Type   string  `json:"type,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Aside is what has the form of a contract, and is taken only to be mentioned.
type Aside struct {
	Text  string `json:"text"`
	Cause string `json:"cause"`
	contract.Place
}

// readContracts fills in what a spec promises, and what it only mentions.
func (s *Spec) readContracts(src lang.Source, parsed *spec.Spec) error {
	set, err := promise.Read(parsed, src)
	if err != nil {
		return err
	}
	s.Promises = listed(set.Facts)
	if promised := interfaces.Read(src, parsed); promised != nil {
		for _, op := range promised.Operations {
			s.Interfaces = append(s.Interfaces, Interface{op.Name, op.Service, fields(op.Request), fields(op.Response), op.Place})
		}
		s.Promises.ErrorCodes, s.Promises.Gaps = append(s.Promises.ErrorCodes, promised.Errors...), append(s.Promises.Gaps, promised.Gaps...)
	}
	for _, aside := range set.Asides() {
		for _, term := range aside.Terms {
			if term.Kind() != contract.Tables || term.Part == contract.OfTable {
				s.Asides = append(s.Asides, Aside{term.String(), aside.Cause, term.Place})
			}
		}
	}
	return nil
}

func fields(promised []interfaces.Field) []Field {
	list := []Field{}
	for _, field := range promised {
		list = append(list, Field{field.Name, field.Type, fields(field.Fields)})
	}
	return list
}

// writeContracts shows the interfaces and asides of all specs.
func (v View) writeContracts(row func(section, text string, place contract.Place)) {
	for _, s := range v.Specs {
		for _, one := range s.Interfaces {
			name := strings.TrimPrefix(one.Service+"."+cmp.Or(one.Name, "any function"), ".")
			row("Interfaces", name+spell(one.Request)+" -> "+spell(one.Response), one.Place)
		}
	}
	for _, s := range v.Specs {
		for _, aside := range s.Asides {
			row("Only mentioned", aside.Text+" ("+aside.Cause+")", aside.Place)
		}
	}
}

func spell(fields []Field) string {
	var parts []string
	for _, field := range fields {
		if len(field.Fields) > 0 {
			field.Type = spell(field.Fields)
		}
		parts = append(parts, strings.TrimSpace(field.Name+" "+field.Type))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
