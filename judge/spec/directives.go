package spec

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"lattice/judge/lazy"
)

var (
	directiveLine = lazy.Regexp(`(?i)^(?:\[x\] *)?\**(specs?|criteria)\** *:\**(.*)$`)
	// remark is a closing note in brackets, or a full stop.
	remark    = lazy.Regexp(`(?: *\([^()]*\))?[ .。]*$`)
	nothing   = lazy.Regexp(`(?i)^(|none|n/?a|n\.a|no|nil|null|tbd|todo|unchanged|[-—/]+|无|暂无|不适用)$`)
	specName  = lazy.Regexp(`^[\pL\w./-]*[\pL\w][\pL\w./-]*$|^[^\s:]+/spec\.md$`)
	hostName  = lazy.Regexp(`^(www\.|[\w.-]+\.(com|org|net|io|dev|so|cn)/)`)
	listComma = lazy.Regexp(` *[,;、] *`)
)

// ReadDirectives finds the Spec: and Criteria: lines of a pull request's
// description or a commit message.
func ReadDirectives(markdown string) Directives {
	var d Directives
	source := strings.ReplaceAll(newlines.Replace(strings.TrimPrefix(markdown, "\ufeff")), codeMark, "")
	for _, l := range readMarkdown(source).lines {
		if l.quoted || !directiveLine().MatchString(Fold(l.text.plain())) {
			continue
		}
		text, _, _ := strings.Cut(Fold(renderInline(l.source, linkedSpec).plain()), "<!--")
		match := directiveLine().FindStringSubmatch(text)
		if match == nil {
			continue
		}
		value := remark().ReplaceAllString(strings.TrimSpace(match[2]), "")
		switch {
		case nothing().MatchString(value):
		case !strings.EqualFold(match[1], "criteria"):
			d.Specs = append(d.Specs, readSpecList(value)...)
		case !strings.EqualFold(value, "all") && value != "全部":
			d.Criteria = append(d.Criteria, value)
		}
	}
	d.Specs = distinct(d.Specs)
	return d
}

// linkedSpec stands for a link: the criterion or the spec that it leads to, or
// else its address.
func linkedSpec(label, target string) string {
	if _, ok := readCriteriaList(Fold(label), 1); ok {
		return label
	}
	if id := specAt(target, label); id != "" {
		return id
	}
	return "link:" + url.PathEscape(target)
}

// specAt returns the id of the spec at an address, if it is one in a repository.
func specAt(address, label string) string {
	target, err := url.Parse(address)
	if err != nil {
		return ""
	}
	folder, isFile := strings.CutSuffix(strings.TrimSuffix(target.Path, "/"), "/spec.md")
	id := path.Base(folder)
	inRepository := target.Host == "" || strings.Contains(folder, "/blob/") || strings.Contains(folder, "/tree/")
	if inRepository && (path.Base(path.Dir(folder)) == "specs" && path.Ext(id) != ".md" || isFile && (target.Host == "" || label == id)) {
		return id
	}
	return ""
}

// readSpecList returns nothing for a sentence.
func readSpecList(value string) []string {
	var names []string
	for _, item := range listComma().Split(value, -1) {
		item = unquote(item)
		switch {
		case strings.ContainsAny(item, " \t"):
			return nil
		case strings.Contains(item, "://"):
			names = append(names, specAt(item, ""))
		case specName().MatchString(item) && !hostName().MatchString(item):
			names = append(names, item)
		}
	}
	return slices.DeleteFunc(names, nothing().MatchString)
}
