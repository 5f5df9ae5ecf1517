package compliance

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/knowledge"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// These match text as spec.Words spells it.
var (
	decisionHeading = lazy.Regexp(`\bknowledge candidates?\b|知识(候选|沉淀)|候选知识|^([\d一二三四五六七八九十]+ )*((rules?|spec|knowledge) updates?( decision)?|update (spec|rules)|(是否)?(需要)?更新(规则|规范| spec)|(规则|规范|知识|spec )(更新|维护)(决定|判断|结论)?)$`)
	noUpdate        = lazy.Regexp(`\bno (\w+ ){0,3}updates? (\w+ ){0,4}(needed|required|necessary)\b|\bno (rules?|knowledge|specs?) (\w+ ){0,2}(needs?|requires?) (to be |an? )?(updat|chang)|` +
		`\b(rules?|knowledge|specs?) (\w+ )?(needs? no|(do|does) not need|(don|doesn) t need) (to be |an? |any )?(updat|chang)|\bno need to (update|change) (the |any )?(rules?|knowledge|specs?)\b|` +
		`\bno (rules?|knowledge) changes? (\w+ )?(needed|required|necessary)\b|\bno (durable|reusable) (lessons?|rules?|knowledge)\b|\bno knowledge candidates?\b|` +
		`(无需|无须|不需要?|不用)(更新|修改|新增|沉淀)(任何|团队|现有)?(规则|规范|知识| spec|$)|(规则|规范|知识库?|spec )(均|都)?(无需|无须|不需要?|不用)(更新|修改)`)
)

// checkDecision asks, of a spec that this change finishes, whether it taught anything that the rules should hold.
func (a *audit) checkDecision(c *change.Change, d *design, rulesEdited bool) error {
	closing := taskFiles(c, "summary.md")
	for _, folder := range folders(d.Path) {
		closing = append(closing, path.Join(folder, "verify.md"), path.Join(folder, "summary.md"))
	}
	closing = slices.DeleteFunc(closing, func(file string) bool { return a.tree.ID(file) == "" })
	if !finishes(d.Spec, len(closing) > 0) {
		return nil
	}
	decided := rulesEdited || decides(d.Head.Lines, false) || slices.ContainsFunc(c.Files, a.isNewDraft) ||
		d.Head.YAML != nil && d.Head.YAML.Root.At("knowledge_candidates").Shape != spec.Absent
	for _, file := range closing {
		p, err := a.page(file)
		if err != nil {
			return err
		}
		decided = decided || decides(p.Lines, true)
	}
	if !decided {
		a.report("rule_update", evidence.Finding{
			Rule: noDecision, Place: evidence.Place{File: d.Path, Line: max(d.Head.StatusLine, 1)},
			Message: d.ID + " is finished, with no decision on whether the rules need updating", Expected: "a changed rule, a list of Knowledge Candidates, or a statement that no update is needed",
			Next: `Under "## Knowledge Candidates" in its verify.md, list what later work should know, or write "No rule update is needed".`,
		}, d.blocks)
	}
	return nil
}

func (a *audit) isNewDraft(file change.File) bool {
	return path.Dir(file.Path) == knowledge.DraftsDir && strings.HasPrefix(path.Base(file.Path), "knowledge-") && a.tree.ID(file.Path) != ""
}

func finishes(s *change.Spec, hasClosingFile bool) bool {
	if s.Head.Status == spec.Verified {
		return s.Base == nil || s.Base.Status != spec.Verified || isNewWork(s)
	}
	return s.Head.Status == spec.Implemented && !s.WasBuilt() && hasClosingFile
}

var ofRules = lazy.Regexp(`\b(rules?|knowledge|specs?|lessons?)\b|规则|规范|知识`)

// decides takes a bare "no update needed" only from a closing file: in a spec it may be about anything.
func decides(lines []spec.Line, isClosing bool) bool {
	isDecision := func(text string) bool { return replyOf("? "+text).answers && !strings.HasPrefix(text, "[ ]") }
	return answered(lines, decisionHeading(), isDecision) || slices.ContainsFunc(lines, func(l spec.Line) bool {
		text := l.Text + strings.Join(l.Cells, " ")
		words := spec.Words(text)
		isBare := isClosing && strings.Count(words, " ") < 4 && (strings.HasPrefix(words, "no update") || strings.HasPrefix(strings.TrimPrefix(words, "本次"), "无需"))
		return !l.Quoted && noUpdate().MatchString(words) && (isBare || ofRules().MatchString(words)) && isDecision(text)
	})
}
