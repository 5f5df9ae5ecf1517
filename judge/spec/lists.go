package spec

import (
	"slices"
	"strings"

	"lattice/judge/lazy"
)

const rangeSign = ` ?(?:\.{2,3}|[…~到至]|to|through) ?(?:AC[-_ ]?)?| ?- ?AC[-_ ]?`

var (
	// listEntry matches a qualifier, an id or a range, and the next separator.
	listEntry = lazy.Regexp(`(?i)^((?:[\pL\pN_./-]+[/#:])??)` +
		`((?:AC[-_ ]?#?)?\d+(?:(?:` + rangeSign + `)\d+|(?:/\d+)*))` +
		`(?:$|(?: *(?:[,;、&+/和]|and\b))+ *| +)`)
	rangeMiddle = lazy.Regexp(`(?i)` + rangeSign)
)

// maxListed bounds the criteria that one list may name.
const maxListed = 2000

// ReadList reads a list of AC-<n> ids and ranges, with nothing else in it.
func ReadList(text string) ([]Citation, bool) { return readCriteriaList(Fold(text), maxListed) }

// readCriteriaList reads text that is a list of up to limit criteria and
// nothing else, so that "all but AC-3" is not taken for AC-3. Before holds an
// id's qualifier.
func readCriteriaList(text string, limit int) (cited []Citation, ok bool) {
	for text != "" {
		match := listEntry().FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		text = text[len(match[0]):]
		qualifier, ids := match[1], match[2]
		if isDigit(ids[0]) && len(cited) > 0 && qualifier == "" {
			qualifier, ids = cited[len(cited)-1].Before, "AC-"+ids
		}
		ids = rangeMiddle().ReplaceAllString(ids, "..AC-")
		found := slices.Collect(scan(ids, limit))
		if len(found) == 0 || len(cited)+len(found) > limit || strings.Contains(ids, "..") && !consecutive(found) {
			return nil, false
		}
		for _, c := range found {
			cited = append(cited, Citation{c.ID, qualifier})
		}
	}
	return cited, len(cited) > 0
}

func consecutive(citations []Citation) bool {
	return Number(citations[len(citations)-1].ID)-Number(citations[0].ID) == len(citations)-1
}
