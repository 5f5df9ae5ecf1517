package loop

import (
	"slices"
	"strings"
)

// UnknownAgent is the agent of a change that names none.
const UnknownAgent = "unknown"

// agentTrailers name a tool whatever their value is.
var agentTrailers = []string{"agent", "ai-agent", "assisted-by", "generated-by", "generated-with"}

// agentAddresses are the ends of the addresses that agents sign with. A name
// would not do, since people are called Claude and Devin too.
var agentAddresses = []string{
	"[bot]@users.noreply.github.com", "+copilot@users.noreply.github.com", "<copilot@github.com",
	"<noreply@anthropic.com", "<noreply@openai.com", "<codex@openai.com", "<cursoragent@cursor.com",
	"@aider.chat", "<openhands@all-hands.dev", "<amp@ampcode.com", "<noreply@opencode.ai",
}

// Agent returns the first agent that a trailer of some commit messages
// names. It is the author's own claim, and no verdict rests on it.
func Agent(texts ...string) string {
	const maxRunes = 60
	for _, text := range texts {
		// A subject such as "agent: fix a crash" is no trailer.
		_, body, _ := strings.Cut(text, "\n")
		for line := range strings.Lines(body) {
			key, value, _ := strings.Cut(line, ":")
			name, _, _ := strings.Cut(value, "<")
			if name = strings.Join(strings.Fields(name), " "); name != "" && namesAgent(strings.ToLower(key), strings.ToLower(value)) {
				runes := []rune(name)
				return string(runes[:min(maxRunes, len(runes))])
			}
		}
	}
	return UnknownAgent
}

func namesAgent(key, value string) bool {
	if key != "co-authored-by" {
		return slices.Contains(agentTrailers, key)
	}
	return slices.ContainsFunc(agentAddresses, func(address string) bool { return strings.Contains(value, address+">") })
}
