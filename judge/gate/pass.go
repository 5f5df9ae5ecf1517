package gate

import "lattice/judge/lang"

// Pass is what a gate may look at.
type Pass struct {
	// Head is the commit under judgement.
	Head lang.Source
}
