package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const maxLabelCharacters = 50

// AddLabel labels the pull request.
func (p *Pull) AddLabel(user, label string) {
	p.step("add a label", func() error {
		p.addLabel(user, label)
		return nil
	})
}

// RemoveLabel takes a label off the pull request.
func (p *Pull) RemoveLabel(user, label string) {
	p.step("remove a label", func() error { return p.removeLabel(user, label) })
}

func (p *Pull) labelIndex(label string) int {
	return slices.IndexFunc(p.labels, func(name string) bool { return strings.EqualFold(name, label) })
}

func (p *Pull) addLabel(user, label string) {
	if p.labelIndex(label) < 0 {
		p.labels = append(p.labels, label)
		p.record(user, "added the label "+label)
		p.emit("labeled", user, github.PullRequestEvent{Label: labelJSON(label)})
	}
}

func (p *Pull) removeLabel(user, label string) error {
	i := p.labelIndex(label)
	if i < 0 {
		return fmt.Errorf("there is no label %q", label)
	}
	p.labels = slices.Delete(p.labels, i, i+1)
	p.record(user, "removed the label "+label)
	p.emit("unlabeled", user, github.PullRequestEvent{Label: labelJSON(label)})
	return nil
}

func (c *call) listLabels() reply {
	return answer(http.StatusOK, each(paginate(c, c.pull.labels), labelJSON))
}

// addLabels takes both of GitHub's forms: a list of names, or an object that holds one.
func (c *call) addLabels() reply {
	var body json.RawMessage
	var request struct {
		Labels []string `json:"labels"`
	}
	if c.decode(&body) != nil || (json.Unmarshal(body, &request.Labels) != nil && json.Unmarshal(body, &request) != nil) {
		return unparsable
	}
	for _, label := range request.Labels {
		if label == "" || utf8.RuneCountInString(label) > maxLabelCharacters {
			return invalid("a label has 1 to %d characters", maxLabelCharacters)
		}
	}
	for _, label := range request.Labels {
		c.pull.addLabel(BotLogin, label)
	}
	return answer(http.StatusOK, each(c.pull.labels, labelJSON))
}

func (c *call) removeLabel() reply {
	if err := c.pull.removeLabel(BotLogin, c.name()); err != nil {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	return answer(http.StatusOK, each(c.pull.labels, labelJSON))
}
