package spec

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDigits = 9
	// maxRanged bounds the ids that the ranges of one text expand to. Past it,
	// a range cites only its two ends.
	maxRanged = 1000
)

// Citations returns the references to criteria in a test's name or comment, in
// order. It takes time linear in the text.
func Citations(text string) []Citation { return slices.Collect(scan(text, maxRanged)) }

// MayCite reports whether a file holds anything that Citations would return.
func MayCite(content []byte) bool {
	for range scan(string(content), 0) {
		return true
	}
	return false
}

func criterionID(number int) string { return "AC-" + strconv.Itoa(number) }

// Number returns the n of a canonical id, AC-<n>.
func Number(id string) int {
	number, _ := readID(id, 0)
	return number
}

// scan yields the citations in text, filling in ranges with up to budget ids.
func scan(text string, budget int) iter.Seq[Citation] {
	return func(yield func(Citation) bool) {
		text := Fold(text)
		for start := 0; start+2 < len(text); start++ {
			if text[start]|0x20 != 'a' || text[start+1]|0x20 != 'c' || !startsWord(text, start) {
				continue
			}
			before := text[:start]
			number, end := readID(text, start)
			for end > 0 {
				if !yield(Citation{criterionID(number), before}) {
					return
				}
				start = end - 1
				next, nextEnd, isRange := readFollower(text, end)
				if between := next - number - 1; isRange && between > 0 && between <= budget {
					budget -= between
					for n := number + 1; n < next; n++ {
						if !yield(Citation{criterionID(n), before}) {
							return
						}
					}
				}
				number, end = next, nextEnd
			}
		}
	}
}

// startsWord tells the AC of TestAC1 and test_ac1 from that of HMAC1 and mac1.
func startsWord(text string, at int) bool {
	if at == 0 {
		return true
	}
	previous := text[at-1]
	return !isUpper(previous) && (text[at] == 'A' || !isLower(previous) && !isDigit(previous))
}

var idSeparators = []string{" #", "_#", "-#", "-", "_", " ", "#", ""}

// readID reads the id at start. Its end is 0 when there is none.
func readID(text string, start int) (number, end int) {
	if start+2 > len(text) || !strings.EqualFold(text[start:start+2], "ac") {
		return 0, 0
	}
	for _, s := range idSeparators {
		if strings.HasPrefix(text[start+2:], s) {
			number, end = readNumber(text, start+2+len(s))
			// "AC 220V" is no id, while TestAC12Twice holds one.
			if s == " " && end > 0 && end < len(text) && isUpper(text[end]) {
				return 0, 0
			}
			return number, end
		}
	}
	return 0, 0
}

// readNumber reads a whole number: not the start of 1.2, 1-2 or 1a. Its end is
// 0 when there is none.
func readNumber(text string, start int) (number, end int) {
	for end = start; end < len(text) && isDigit(text[end]); end++ {
		number = number*10 + int(text[end]-'0')
	}
	rest := text[end:]
	if end == start || end-start > maxDigits || rest != "" && isLower(rest[0]) ||
		len(rest) > 1 && (rest[0] == '.' || rest[0] == '-') && isDigit(rest[1]) {
		return 0, 0
	}
	return number, end
}

var (
	// rangeSigns may be followed by a bare number, and the other rangeWords only by an id.
	rangeSigns = []string{"...", "..", "…", "~"}
	rangeWords = append(slices.Clip(rangeSigns), "-", "through", "to", "到", "至")
)

// readFollower reads the end of a range, or the 2 of AC-1/2, after an id.
func readFollower(text string, at int) (number, end int, isRange bool) {
	if strings.HasPrefix(text[at:], "/") {
		number, end = readNumber(text, at+1)
		// In a subtest's path, TestAC1/2_items, the number starts a name.
		if end > 0 && end < len(text) && (text[end] == '_' || isUpper(text[end])) {
			return 0, 0, false
		}
		return number, end, false
	}
	from := skipSpace(text, at)
	for i, word := range rangeWords {
		if !strings.HasPrefix(text[from:], word) {
			continue
		}
		to := from + len(word)
		if number, end = readID(text, skipSpace(text, to)); end == 0 && from == at && i < len(rangeSigns) {
			number, end = readNumber(text, to)
		}
		return number, end, true
	}
	return 0, 0, false
}

// skipSpace skips one space, or the underscore that stands for it in a name.
func skipSpace(text string, at int) int {
	if at < len(text) && (text[at] == ' ' || text[at] == '_') {
		return at + 1
	}
	return at
}

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
