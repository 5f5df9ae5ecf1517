package standin

import "net/http"

// listCommitPulls answers for a commit of the default branch: the merged pull request that brought it.
func (c *call) listCommitPulls() reply {
	commit := c.name()
	pulls := filter(c.repo.pulls, func(p *Pull) bool {
		return p.mergeSHA != "" && c.repo.isAncestor(commit, p.mergeSHA) && !c.repo.isAncestor(commit, p.mergeSHA+"^")
	})
	return answer(http.StatusOK, each(paginate(c, pulls), (*Pull).listed))
}
