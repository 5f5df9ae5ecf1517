package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Judge holds the keys under judge:.
type Judge struct {
	PerGateChecks bool
	SelfApproval  bool
	// Timeout applies to each command that sets none.
	Timeout             time.Duration
	MaxLinesWithoutSpec int
	MaxRetries          int
	// Image is empty when commands use the host's toolchains.
	Image string
	// Reviewer is nil when there is none.
	Reviewer *Command
	// ProofBudget bounds the whole proof gate.
	ProofBudget time.Duration
	// Setup replaces the default dependency commands when CustomSetup is set.
	Setup       []Command
	CustomSetup bool
	// Levels is keyed by the name of a step, gate or rule.
	Levels map[string]Level
}

// Level is how much a step or rule counts. The zero value leaves it as it is.
type Level string

// The levels.
const (
	Block Level = "block"
	Warn  Level = "warn"
	Off   Level = "off"
)

// strict is the shell Lattice's word for Block.
const strict = "strict"

// LevelOf is the narrowest setting that covers a step.
func (j Judge) LevelOf(step Step) Level {
	return cmp.Or(j.Levels[step.Name], j.Levels[step.Stem()], j.Levels[step.Builtin])
}

var settings = slices.Sorted(maps.Keys(judgeShape.keys))

func (doc *document) judge(steps []Step, names []string) (Judge, error) {
	judge := Judge{Timeout: defaultTimeout, MaxLinesWithoutSpec: 200, MaxRetries: DefaultMaxRetries, ProofBudget: 5 * time.Minute, Levels: map[string]Level{}}
	names = slices.Clone(names)
	for _, step := range steps {
		// The manifest step guards the rules themselves, so they cannot mute it.
		if step.Builtin != StepManifest && (step.Builtin != StepSetup || step.Project == "") {
			names = append(names, step.Name, step.Stem())
		}
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(resolved(&doc.Judge).Content, 2) {
		key, value := pair[0], resolved(pair[1])
		if seen[key.Value] {
			return judge, &Error{key.Line, fmt.Sprintf("judge.%s is set twice", key.Value)}
		}
		seen[key.Value] = true
		if !slices.Contains(settings, key.Value) && !slices.Contains(names, key.Value) {
			return judge, &Error{key.Line, fmt.Sprintf("unknown key %q under judge:%s", key.Value, Suggest(key.Value, slices.Concat(settings, names)))}
		}
		// A step may have had this name before the setting did.
		if level := Level(keyword(value.Value)); (key.Value == "reviewer" || key.Value == "image") && slices.Contains(names, key.Value) && slices.Contains([]Level{Block, Warn, Off}, level) {
			judge.Levels[key.Value] = level
		} else if err := doc.set(&judge, key.Value, value); err != nil {
			return judge, err
		}
	}
	return judge, nil
}

func (doc *document) set(judge *Judge, key string, value *yaml.Node) error {
	word := keyword(value.Value)
	mustBe := func(wanted string, holds bool) error {
		if holds {
			return nil
		}
		return &Error{value.Line, fmt.Sprintf("judge.%s must be %s", key, wanted)}
	}
	switch key {
	case "checks":
		judge.PerGateChecks = word == "per-gate"
		return mustBe("single or per-gate", judge.PerGateChecks || word == "single")
	case "self_approval":
		return mustBe("true or false", word != "" && value.Decode(&judge.SelfApproval) == nil)
	case "timeout":
		return (*duration)(&judge.Timeout).UnmarshalYAML(value)
	case "proof_budget":
		return (*duration)(&judge.ProofBudget).UnmarshalYAML(value)
	case "max_lines_without_spec":
		lines, err := strconv.Atoi(word)
		judge.MaxLinesWithoutSpec = lines
		return mustBe("a whole number of lines", err == nil && lines >= 0)
	case "max_retries":
		retries, err := strconv.Atoi(word)
		judge.MaxRetries = retries
		return mustBe("a whole number, 0 or more", err == nil && retries >= 0)
	case "image":
		judge.Image = strings.TrimSpace(value.Value)
		return mustBe("the name of an image, such as golang:1.24", value.Tag == "!!str" && len(strings.Fields(judge.Image)) == 1)
	case "reviewer":
		var err error
		judge.Reviewer, err = doc.root.reviewer(value)
		return err
	case "setup":
		var err error
		judge.CustomSetup = true
		judge.Setup, err = doc.root.setup(value)
		return err
	case "projects":
		return nil // They were read before the steps.
	default:
		if word == strict {
			word = string(Block)
		}
		judge.Levels[key] = Level(word)
		return mustBe("block, warn or off", slices.Contains([]Level{Block, Warn, Off}, Level(word)))
	}
}

func (s scope) setup(value *yaml.Node) ([]Command, error) {
	level, scripts := Level(keyword(value.Value)), value.Content
	if level == Off {
		return nil, nil
	}
	if value.Kind != yaml.SequenceNode {
		scripts = []*yaml.Node{value}
	}
	var commands []Command
	for _, node := range scripts {
		if node = resolved(node); node.Tag != "!!str" || level == Block || level == Warn {
			return nil, &Error{value.Line, "setup must be off, a command or a list of commands"}
		}
		command, err := s.command(commandEntry{Name: StepSetup, Run: node.Value}, node.Line)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	return commands, nil
}
