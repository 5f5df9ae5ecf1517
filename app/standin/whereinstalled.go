package standin

import "net/http"

func (c *call) getRepoInstallation() reply {
	repo := c.server.repo(c.params["repo"])
	if repo == nil || !repo.installed {
		return notFound
	}
	return answer(http.StatusOK, repo.installationJSON())
}
