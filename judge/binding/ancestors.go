package binding

import "cmp"

// findAncestors pairs the head's claims with the base's that they continue: in
// place, or moved or renamed from where the base's is gone.
func (b *Bindings) findAncestors() {
	file := func(c *claim, onBase bool) string {
		if onBase {
			return cmp.Or(b.in.Renamed[c.test.File], c.test.File)
		}
		return c.test.File
	}
	b.ancestors = map[*claim]*claim{}
	continued := map[*claim]bool{}
	for _, likeness := range []func(c *claim, onBase bool) string{
		func(c *claim, onBase bool) string {
			return file(c, onBase) + "\x00" + c.identity() + c.test.Fingerprint
		},
		// When tests are numbered afresh, a new one takes an old one's name.
		func(c *claim, onBase bool) string {
			if !c.key.IsPositional() {
				return ""
			}
			return file(c, onBase) + "\x00" + c.test.Fingerprint + c.row
		},
		func(c *claim, onBase bool) string { return file(c, onBase) + "\x00" + c.identity() },
		func(c *claim, _ bool) string { return c.identity() },
		func(c *claim, _ bool) string { return c.test.Fingerprint + c.row + c.key.String() },
		func(c *claim, _ bool) string { return c.test.Fingerprint + c.row },
		// Renamed and edited at once. That is a new test if the change has a spec for it.
		func(c *claim, onBase bool) string {
			if !onBase && len(b.head.defining(b.in.Intended, c)) > 0 {
				return ""
			}
			return file(c, onBase) + "\x00" + c.key.String()
		},
	} {
		gone := map[string][]*claim{}
		for _, old := range b.base.claims {
			if key := likeness(old, true); !continued[old] && key != "" {
				gone[key] = append(gone[key], old)
			}
		}
		for _, c := range b.head.claims {
			if key := likeness(c, false); b.ancestors[c] == nil && len(gone[key]) > 0 {
				b.ancestors[c], continued[gone[key][0]] = gone[key][0], true
				gone[key] = gone[key][1:]
			}
		}
	}
}
