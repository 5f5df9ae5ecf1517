package compare

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

type codeIndex struct {
	byName, byValue map[string][]contract.ErrorCode
}

func indexCodes(codes []contract.ErrorCode) codeIndex {
	index := codeIndex{map[string][]contract.ErrorCode{}, map[string][]contract.ErrorCode{}}
	for _, code := range codes {
		name := symbol(code.Name)
		index.byName[name] = append(index.byName[name], code)
		index.byValue[code.Value] = append(index.byValue[code.Value], code)
	}
	delete(index.byName, "")
	delete(index.byValue, "")
	return index
}

// symbol makes one of CART_EMPTY, ErrCartEmpty and ErrorCodeCartEmpty.
func symbol(name string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	for _, prefix := range []string{"error", "err", "code"} {
		if letters != prefix {
			letters = strings.TrimPrefix(letters, prefix)
		}
	}
	return letters
}

func (c *Code) checkCode(promise contract.ErrorCode) Result {
	found := func(state State, code contract.ErrorCode) Result {
		return Result{State: state, Found: contract.Term{Part: contract.OfErrorCode, Code: code, Place: code.Place}}
	}
	named := c.codes.byName[symbol(promise.Name)]
	isProper := func(code contract.ErrorCode) bool { return !code.Incidental }
	if promise.Value != "" {
		if i := slices.IndexFunc(named, func(code contract.ErrorCode) bool { return code.Value == promise.Value }); i >= 0 {
			return found(Kept, named[i])
		}
		if i := slices.IndexFunc(named, func(code contract.ErrorCode) bool { return isProper(code) && isNumber(code.Value) }); i >= 0 {
			return found(Differs, named[i])
		}
		same := c.codes.byValue[promise.Value]
		if len(same) > 0 && !slices.ContainsFunc(same, mayBeCode) {
			reason := "only " + same[0].Name + " has this number, and it is named as a quantity"
			return Result{State: Unknown, Gap: contract.Gap{Kind: contract.ErrorCodes, Reason: reason, Place: same[0].Place}}
		}
		if len(same) > 0 {
			return found(Kept, same[max(0, slices.IndexFunc(same, isProper))])
		}
		return c.absent(contract.ErrorCodes, promise.Name)
	}
	// A client sees a constant's text, so that counts before its name.
	if same := c.codes.byValue[promise.Name]; len(same) > 0 {
		return found(Kept, same[max(0, slices.IndexFunc(same, isProper))])
	}
	if i := slices.IndexFunc(named, func(code contract.ErrorCode) bool { return !contradicts(code, promise.Name) }); i >= 0 {
		return found(Kept, named[i])
	}
	if len(named) > 0 {
		return found(Differs, named[0])
	}
	return c.absent(contract.ErrorCodes, promise.Name)
}

// quantity is a name such as listenPort, TIMEOUT_MS or maxCents, and refusal one such as InvalidPort.
var (
	quantity = lazy.Regexp(`(?:[a-z](?:Port|Ms|Millis|Seconds|Size|Bytes|Count|Len|Length|Cents|TTL)|(?i:(?:^|_)(?:port|ms|millis|seconds|size|bytes|count|len|length|cents|ttl)))$|^(?:[mM]ax|[mM]in|[dD]efault)[A-Z_]|^(?:MAX|MIN|DEFAULT)_`)
	refusal  = lazy.Regexp(`(?i)invalid|bad|wrong|missing|exceed|reached|too|unknown|unsupported`)
)

func mayBeCode(code contract.ErrorCode) bool {
	return !code.Incidental || !quantity().MatchString(code.Name) || refusal().MatchString(code.Name)
}

// contradicts reports whether a constant holds another symbol than the promised one, and not a number or a message.
func contradicts(code contract.ErrorCode, name string) bool {
	isSymbol := code.Value != "" && !isNumber(code.Value) && !strings.ContainsFunc(code.Value, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
	isIdentifier := name != strings.ToUpper(name) && name != strings.ToLower(name)
	return isSymbol && !isIdentifier && symbol(code.Value) != symbol(name)
}

func isNumber(value string) bool {
	_, err := strconv.ParseInt(value, 10, 64)
	return err == nil
}
