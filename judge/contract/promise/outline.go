package promise

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// line is a line or code block of a spec, with full-width forms folded.
type line struct {
	spec.Line
	file    string
	block   *spec.CodeBlock
	setting setting
	// section is the innermost heading above the line, or the line's own.
	section *section
	// top is the first line of a row's table.
	top int
	// heard has the line read although it is aside.
	heard bool
}

func (l line) place() contract.Place { return contract.Place{File: l.file, Line: l.Line.Line} }

// section is a heading, and the lines up to the next one of its level.
type section struct {
	parent  *section
	level   int
	setting setting
}

func (s *section) holds(other *section) bool {
	for other != nil && other != s {
		other = other.parent
	}
	return other == s
}

// setting is what the headings and the sentence above a line say of it.
type setting struct {
	// aside is what the spec only mentions: other services, examples, ideas that it rejects.
	aside bool
	// cause is the heading or sentence that makes it so, and doubtful means that contracts are written under such headings too.
	cause    spec.Passage
	doubtful bool
	// checks means that the line is aside only for being among the criteria or
	// their verification, where requests and rows are examples but a schema is not.
	checks bool
	// retired is what the spec withdraws.
	retired bool
	// api, errors and seeds mean that routes, error codes or seed rows are the subject.
	api, errors, seeds bool
}

var (
	numbering = lazy.Regexp(`^((part|step|section) \w+ |\d+ |[一二三四五六七八九十]+ )+`)
	// A word such as "pages" or "tests" may be the product's subject, so it counts only as the whole title.
	asideTitle = lazy.Regexp(`\b(out of scope|not in scope|non goals?|third party|upstream|downstream|outbound|alternatives?|rejected (options|designs|ideas)|` +
		`future (work|ideas|enhancements|considerations|endpoints|routes|apis?)|(external|other) (services?|systems?|dependenc\w+|calls|integrations?)|` +
		`(we|it|service) (calls?|consumes?|depends? on)|(apis?|endpoints?|routes?|services?) (called|consumed)|acceptance (criteria|scenarios)|` +
		`(page|frontend|front end|ui|client side) (routes|routing|urls)|traceability|correctness properties|(test|testing|verification|rollback) (plan|cases|strategy|approach|data|script|sql|migration)|down migration|` +
		`environment variables|env vars|exit codes|open questions|follow up (work|tasks|items)|before (this|the) (change|migration)$|(provider|vendor)( s)? (errors|error codes)|` +
		`not (in|part of) this \w+|(webhooks?|callbacks?|requests) (sent|we send)|outgoing (webhooks?|calls|requests)|(will not|won t|do not|does not) (be )?(add|build|built|implement|provide|offer|expose)\w*( (these|the following)( \w+)?)?$)\b|` +
		`^(calls to|to (roll back|revert))\b|\b(for example|for instance|e g)$|^not (provided|supported|included|planned)$|^(change ?log|revision history|变更记录|修订记录)$|` +
		`待确认|变更前|修改前|不提供|不实现|不做$|^(调用|依赖)的.*(接口|服务)$|例如$|` +
		`^(risks( and)? trade offs|examples?|samples?|for example|e g|usage|tests?|testing|verification|pages|screens|navigation|user (journey|flow)s?|dependencies|context( basis)?|background|` +
		`external apis?|future|later|rollback|down|before|current (state|schema|behaviou?r)|(example|sample) (requests?|calls?|usage|quer\w+)|(example|sample|demo)( \w+){0,2} (rows?|data)|(request|usage) examples?)$|` +
		`不在范围|范围外|非目标|不包含|第三方|上游|下游|外部(依赖|服务|系统|接口)|依赖(的)?(接口|服务)|备选|后续(规划|计划)|验收|驗收|验证计划|测试(计划|用例|数据|策略)|追溯|未来(扩展|规划)|页面(路由|路径)|前端路由|环境变量|回滚(方案|脚本| sql)|` +
		`^(请求|调用|使用)?示例$|^(回滚|现状|背景|页面|上下文依据)$`)
	doubtfulTitle = lazy.Regexp(`^(examples?|samples?|usage|(使用)?示例)$`)
	checksTitle   = lazy.Regexp(`^(acceptance (criteria|scenarios)|verification( plan)?|验收标准|驗收標準|验证计划)$`)
	// Among the routes, these may name a resource.
	laterTitle = lazy.Regexp(`^(follow ups?|next steps|roadmap|backlog)$`)
	// An API for third parties is the spec's own.
	audience     = lazy.Regexp(`\bfor (the )?(third party|upstream|downstream) (\w+ )?(clients|callers|consumers|partners|developers|apps|integrators)\b|(供|面向|给)(第三方|上游|下游)`)
	retiredTitle = lazy.Regexp(`^(removed|retired|deprecated|superseded|dropped)( (routes?|endpoints?|apis?|(error )?codes?))?$|^(已?废弃|已?下线|已移除|已删除|移除的|删除的)的?(接口|路由|错误码)?$`)
	apiTitle     = lazy.Regexp(`\b(apis?|endpoints?|routes?|routing|interfaces?|rest|http)\b|接口|端点|路由|介面`)
	saysSeeds    = lazy.Regexp(`(?i)\bseed|\b(initial|default|reference) (data|rows)|种子|初始(化)?数据`)
	errorsTitle  = lazy.Regexp(`\b(errors?|failures?|refusals?|(refuses|rejects|fails) with)\b|错误|錯誤|异常|业务码|返回码`)
)

// under returns the setting below a heading or a sentence that introduces something.
func (s setting) under(title string) setting {
	if routeAnywhere().MatchString(plain(title)) {
		s.api = true
		return s
	}
	words := titleWords(title)
	aside := asideTitle().MatchString(audience().ReplaceAllString(words, "for")) || !s.api && laterTitle().MatchString(words)
	s.checks = s.checks && !aside || !s.aside && checksTitle().MatchString(words)
	s.aside, s.retired = s.aside || aside, s.retired || retiredTitle().MatchString(words)
	s.api, s.errors = s.api || apiTitle().MatchString(words), s.errors || errorsTitle().MatchString(words)
	s.seeds = s.seeds || saysSeeds().MatchString(words)
	return s
}

// below is under, and remembers the line that sets things aside. A plain reason outweighs a doubtful one.
func (s setting) below(l *line) setting {
	inner := s.under(l.Text)
	if inner.aside && (!s.aside || s.doubtful && (setting{api: s.api}).under(l.Text).aside) {
		if doubtful := doubtfulTitle().MatchString(titleWords(l.Text)); !s.aside || !doubtful {
			inner.cause, inner.doubtful = l.Passage, doubtful
		}
	}
	return inner
}

func titleWords(title string) string { return numbering().ReplaceAllString(spec.Words(title), "") }

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "`", "")) }

// outline puts a file's lines and code blocks in order, each in its setting.
func outline(file string, s spec.Document) []line {
	var lines []line
	for _, l := range s.Lines {
		l.Text, l.Cells, l.Header = spec.Fold(l.Text), folded(l.Cells), folded(l.Header)
		lines = append(lines, line{Line: l, file: file})
	}
	for i, block := range s.Code {
		lines = append(lines, line{Line: spec.Line{Passage: spec.Passage{Line: block.Line}}, file: file, block: &s.Code[i]})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.Line.Line, b.Line.Line) })

	current := &section{}
	// introduced[n] is the setting that the last line at depth n gives to what follows it.
	var introduced []setting
	for i := range lines {
		l := &lines[i]
		if l.Level > 0 && !l.Title {
			for current.level >= l.Level {
				current = current.parent
			}
			current, introduced = &section{parent: current, level: l.Level, setting: current.setting.below(l)}, nil
		}
		if l.Text != "" || l.Cells != nil {
			// A row belongs to the sentence before it, as an item does.
			introduced = introduced[:min(len(introduced), l.Depth+min(len(l.Cells), 1))]
		}
		if l.top = l.Line.Line; l.Header != nil && i > 0 {
			l.top = lines[i-1].top
		}
		l.section, l.setting = current, current.setting
		if len(introduced) > 0 {
			l.setting = introduced[len(introduced)-1]
		}
		if i > 0 && l.isSQL() && namesUndoing(lines[i-1].Text) {
			l.setting = setting{aside: true, cause: lines[i-1].Passage}
		}
		if l.Level == 0 && l.Text != "" {
			for len(introduced) <= l.Depth {
				introduced = append(introduced, l.setting)
			}
			if isBold := strings.HasPrefix(l.Source, "**") && strings.HasSuffix(l.Source, "**"); isBold || strings.HasSuffix(l.Text, ":") {
				introduced[l.Depth] = l.setting.below(l)
			}
		}
	}
	return lines
}

func folded(cells []string) []string {
	var list []string
	for _, cell := range cells {
		list = append(list, spec.Fold(cell))
	}
	return list
}

// labelled reads "Label: value", or a row of two cells. The label is reduced to its words.
func (l line) labelled() (label, value string) {
	if len(l.Cells) == 2 {
		return spec.Words(l.Cells[0]), l.Cells[1]
	}
	if label, value, found := strings.Cut(l.Text, ":"); found && !strings.Contains(label, "/") {
		return spec.Words(label), strings.TrimSpace(value)
	}
	return "", ""
}

// column returns the index of the first cell whose header matches, or -1.
func (l line) column(header *regexp.Regexp) int {
	return slices.IndexFunc(l.Header[:min(len(l.Header), len(l.Cells))], func(name string) bool { return header.MatchString(spec.Words(name)) })
}

// isCriterion reports whether the line is a criterion, whose requests are examples.
func (l line) isCriterion() bool {
	start := l.Text
	if len(l.Cells) > 0 {
		start = l.Cells[0]
	}
	return criterionID().MatchString(start)
}

var (
	criterionID = lazy.Regexp(`(?i)^\W*(x\W+)?AC[-_ ]?\d`)
	retiredMark = lazy.Regexp(`(?i)^(removed|retired|deprecated|superseded|dropped|已?废弃|已?下线|已移除|已删除)( by .*| in .*)?$`)
	asideMark   = lazy.Regexp(`^(future|later|deferred|out of scope|not in scope|third party|upstream|external service|第三方|暂不实现|后续)$`)
	plannedMark = lazy.Regexp(`^(planned|proposed|tbd|not (yet )?(built|implemented)( yet)?|规划中|计划中|待定|未实现)$`)
	remark      = lazy.Regexp(`[(\[]([^()\[\]]+)[)\]]`)
	markHeader  = lazy.Regexp(`^(status|state|change|scope|phase|service|owner|状态|变更|变更类型|归属)$`)
)

// says reports whether a bracket, or a cell made for marks, holds just such a
// mark. Under Response, "Removed" tells what a DELETE did.
func (l line) says(mark *regexp.Regexp) bool {
	if i := l.column(markHeader()); i >= 0 && mark.MatchString(spec.Words(l.Cells[i])) {
		return true
	}
	for _, text := range append([]string{l.Text}, l.Cells...) {
		for _, match := range remark().FindAllStringSubmatch(text, -1) {
			if mark.MatchString(spec.Words(match[1])) {
				return true
			}
		}
	}
	return false
}

func (l line) isRetired() bool {
	struck := slices.ContainsFunc(append([]string{l.Text}, l.Cells[:min(len(l.Cells), 3)]...), func(text string) bool { return strings.HasPrefix(text, "~~") })
	return struck || l.setting.retired || l.says(retiredMark())
}

func (l line) isAside() bool {
	return l.setting.aside || l.isCriterion() || !l.heard && l.says(asideMark())
}

// written is the text of a line, or of a row's cells.
func (l line) written() string { return l.Text + strings.Join(l.Cells, " | ") }
