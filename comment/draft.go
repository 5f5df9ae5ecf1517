package comment

import (
	"lattice/comment/markdown"
	"lattice/judge/terminal/plain"
)

func learnDraft(draft string) string {
	const maxLines, draftBytes = 200, 7_000
	if draft == "" {
		return ""
	}
	return markdown.Folded("Learn draft", markdown.Blocks(
		"A maintainer keeps the lesson by commenting `/lattice learn LESSON`, or by saving this draft in `lattice/context/drafts` for `lattice learn`.",
		markdown.Excerpt(plain.Head(draft, maxLines, draftBytes)),
	))
}
