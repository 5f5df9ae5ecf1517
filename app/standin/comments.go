package standin

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const (
	maxCommentCharacters = 65536
	maxComments          = 2500
)

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID     int64
	Author string
	Body   string
	// Reactions are the App's, such as "eyes" or "+1".
	Reactions []string
	Edits     int
	CreatedAt time.Time
	UpdatedAt time.Time

	// earlier has the texts that edits replaced, oldest first.
	earlier []string
}

// Comment posts a comment and returns its id. A login that ends in "[bot]" is a bot's.
func (p *Pull) Comment(user, body string) (id int64) {
	p.step("comment", func() error {
		comment, err := p.addComment(user, body)
		if err == nil {
			id = comment.ID
		}
		return err
	})
	return id
}

// EditComment replaces the text of a comment, which may be someone else's.
func (p *Pull) EditComment(user string, id int64, body string) {
	p.withComment("edit a comment", id, func(comment *Comment) error { return p.editComment(user, comment, body) })
}

// DeleteComment deletes a comment, which may be someone else's.
func (p *Pull) DeleteComment(user string, id int64) {
	p.withComment("delete a comment", id, func(comment *Comment) error {
		p.comments = filter(p.comments, func(c *Comment) bool { return c != comment })
		p.emitComment("deleted", user, comment, nil)
		return nil
	})
}

func (p *Pull) withComment(name string, id int64, action func(*Comment) error) {
	p.step(name, func() error {
		pull, comment := p.repo.comment(id)
		if pull != p {
			return fmt.Errorf("there is no comment %d", id)
		}
		return action(comment)
	})
}

func (r *Repo) comment(id int64) (*Pull, *Comment) {
	for _, pull := range r.pulls {
		if comment := find(pull.comments, func(c *Comment) bool { return c.ID == id }); comment != nil {
			return pull, comment
		}
	}
	return nil, nil
}

func checkCommentBody(body string) error {
	if strings.TrimSpace(body) == "" {
		return errors.New("body cannot be blank")
	}
	if utf8.RuneCountInString(body) > maxCommentCharacters {
		return fmt.Errorf("body is too long (maximum is %d characters)", maxCommentCharacters)
	}
	return nil
}

func (p *Pull) addComment(user, body string) (*Comment, error) {
	if err := checkCommentBody(body); err != nil {
		return nil, err
	}
	comment := &Comment{ID: p.repo.server.nextID(), Author: user, Body: body, CreatedAt: now()}
	comment.UpdatedAt = comment.CreatedAt
	p.comments = append(p.comments, comment)
	p.add(event{User: user, CommentID: comment.ID})
	p.emitComment("created", user, comment, nil)
	return comment, nil
}

func (p *Pull) editComment(user string, comment *Comment, body string) error {
	if err := checkCommentBody(body); err != nil {
		return err
	}
	changes := github.EditChange{Body: &github.EditBody{From: new(comment.Body)}}
	comment.earlier = append(comment.earlier, comment.Body)
	comment.Body, comment.UpdatedAt = body, now()
	comment.Edits++
	p.emitComment("edited", user, comment, &changes)
	return nil
}

func (p *Pull) emitComment(action, user string, comment *Comment, changes *github.EditChange) {
	r := p.repo
	r.emit("issue_comment", action, struct {
		github.IssueCommentEvent
		Comment commentJSON `json:"comment"`
	}{github.IssueCommentEvent{
		Action: &action, Issue: p.issueJSON(), Changes: changes, Repo: r.json(), Sender: r.server.userJSON(user), Installation: r.installationRef(),
	}, p.commentJSON(comment)})
}

func (c *call) listComments() reply {
	// Without the parameter this is the zero time, which precedes every comment.
	since, _ := time.Parse(time.RFC3339, c.query.Get("since"))
	comments := filter(c.pull.comments, func(comment *Comment) bool { return !comment.UpdatedAt.Before(since) })
	return answer(http.StatusOK, each(paginate(c, comments), c.pull.commentJSON))
}

func (c *call) getComment() reply {
	return answer(http.StatusOK, c.pull.commentJSON(c.comment))
}

func (c *call) createComment() reply {
	var request github.IssueComment
	switch {
	case c.decode(&request) != nil:
		return unparsable
	case c.pull.locked:
		return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	case len(c.pull.comments) >= maxComments:
		return refuse(http.StatusForbidden, fmt.Sprintf("Commenting is disabled on issues with more than %d comments", maxComments))
	}
	comment, err := c.pull.addComment(BotLogin, request.GetBody())
	if err != nil {
		return invalid("%v", err)
	}
	return answer(http.StatusCreated, c.pull.commentJSON(comment))
}

func (c *call) editComment() reply {
	var request github.IssueComment
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	if err := c.pull.editComment(BotLogin, c.comment, request.GetBody()); err != nil {
		return invalid("%v", err)
	}
	return c.getComment()
}

var reactionEmoji = map[string]string{
	"+1": "👍", "-1": "👎", "laugh": "😄", "confused": "😕", "heart": "❤️", "hooray": "🎉", "rocket": "🚀", "eyes": "👀",
}

func (c *call) react() reply {
	var request github.Reaction
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	content, status := request.GetContent(), http.StatusOK
	if reactionEmoji[content] == "" {
		return invalid("%q is not a reaction", content)
	}
	if !slices.Contains(c.comment.Reactions, content) {
		c.comment.Reactions, status = append(c.comment.Reactions, content), http.StatusCreated
	}
	id := c.server.idOf(fmt.Sprint("reaction ", content, c.comment.ID))
	return answer(status, github.Reaction{ID: &id, Content: &content, User: c.server.userJSON(BotLogin)})
}
