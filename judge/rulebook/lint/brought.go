package lint

import (
	"cmp"
	"slices"
)

// Brought parts the findings of a change's head into those that the change
// brought and those that it found there. renamed maps old paths to new ones.
func Brought(before, after []Finding, renamed map[string]string) (brought, old []Finding) {
	type key struct{ file, code, subject string }
	sizes := map[key][]int{}
	for _, f := range before {
		k := key{cmp.Or(renamed[f.File], f.File), f.Code, f.Subject}
		sizes[k] = append(sizes[k], f.size)
	}
	for _, f := range after {
		k := key{f.File, f.Code, f.Subject}
		// A partial repair uncovers faults that the larger one hid.
		hidden := f.Code != Unreadable && len(sizes[key{f.File, Unreadable, ""}]) > 0 ||
			f.Subject == absent && len(sizes[key{f.File, MissingMetadata, ""}]) > 0
		switch i := slices.IndexFunc(sizes[k], func(size int) bool { return size >= f.size }); {
		case i >= 0:
			sizes[k][i] = sizes[k][0]
			sizes[k], old = sizes[k][1:], append(old, f)
		case hidden:
			old = append(old, f)
		default:
			brought = append(brought, f)
		}
	}
	return brought, old
}
