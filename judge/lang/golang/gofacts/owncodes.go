package gofacts

import (
	"slices"

	"lattice/judge/contract"
)

// evaluated puts first the code that an error works out from the arguments that it is given.
func (b *codebook) evaluated(declared *member, given []givenCode) []givenCode {
	own, has := b.ownCode(declared)
	switch {
	case !has, is[foreign](own), isStatus(own) && given != nil && !isStatus(given[0].value):
		return given
	case !isExact(own) && given != nil:
		b.out.gap(contract.Gap{Reason: "the code of " + declared.name.Name + " could not be worked out", Place: declared.place()})
		return nil
	case spell(own) == "":
		return given
	}
	others := slices.DeleteFunc(given, func(other givenCode) bool {
		return is[scalar](other.value) && is[scalar](own) || spell(other.value) == spell(own)
	})
	return slices.Insert(others, 0, givenCode{value: own})
}

// ownCode asks an error of one of the project's types for its code.
func (b *codebook) ownCode(declared *member) (code value, has bool) {
	made, ok := b.global(declared).value.(*object)
	if !ok || made.open {
		return nil, false
	}
	for _, name := range []string{"Code", "GetCode", "ErrCode", "ErrorCode", "code"} {
		code = b.member(made, name)
		if method, isMethod := code.(*function); isMethod {
			code = first(b.walk(method, &call{site: site{method.scope.file, method.body}}))
		} else if b.fieldCell(made, name) == nil {
			continue
		}
		if spell(code) != "0" {
			return code, true
		}
	}
	return nil, false
}
