package gofacts

import (
	"fmt"
	"go/constant"
	"go/token"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/lazy"
)

// statuses maps the names of net/http's status constants to their values.
var statuses = sync.OnceValue(func() map[string]int {
	named := map[string]int{
		"StatusTeapot": http.StatusTeapot, "StatusProxyAuthRequired": http.StatusProxyAuthRequired,
		"StatusNonAuthoritativeInfo": http.StatusNonAuthoritativeInfo,
	}
	for code := range 600 {
		if name := http.StatusText(code); name != "" {
			named["Status"+strings.NewReplacer(" ", "", "-", "").Replace(name)] = code
		}
	}
	return named
})

// libraryMember knows the constants for HTTP's methods and statuses.
func libraryMember(from, name string) value {
	if from == httpPath || from == echoPath || from == fiberPath {
		if method := strings.ToUpper(strings.TrimPrefix(name, "Method")); slices.Contains(httpMethods, method) && (name == method || strings.HasPrefix(name, "Method")) {
			return exactly(method)
		}
		if code, found := statuses()[name]; found {
			return integer(code)
		}
	}
	return foreign{path: from, name: name}
}

func (m *machine) builtin(name string, c *call) value {
	switch name {
	case "new":
		if is[*typ](c.arg(0)) || is[foreign](c.arg(0)) {
			t := asType(c.arg(0))
			if v := m.library.build(t, nil, c.site); v != nil {
				return v
			}
			return m.zeroOf(t)
		}
		return c.arg(0)
	case "make":
		if t := asType(c.arg(0)); m.element(t) != nil {
			return &list{of: t}
		}
	case "len":
		if items, ok := c.arg(0).(*list); ok && !items.open {
			return integer(len(items.items))
		}
		if t := asText(c.arg(0)); !t.open && !t.preset {
			return integer(len(t.head))
		}
	case "append":
		if c.spread || len(c.args) == 0 {
			return m.concatenate(c.args...)
		}
		return m.concatenate(c.args[0], &list{items: c.args[1:]})
	}
	return nil
}

func (m *machine) concatenate(lists ...value) *list {
	m.effects++
	whole := &list{of: typeOfValue(at(lists, 0))}
	for _, one := range lists {
		if items, ok := one.(*list); ok && len(whole.items)+len(items.items) <= maxItems {
			whole.items, whole.open = append(whole.items, items.items...), whole.open || items.open
		} else if !is[null](one) {
			whole.open = true
		}
	}
	m.steps += len(whole.items) / copiesPerStep
	return whole
}

// rewrites are the functions from strings to a string that paths and names are built with.
var rewrites = map[string]func(args []string) string{
	"strings.ToUpper":    func(args []string) string { return strings.ToUpper(args[0]) },
	"strings.ToLower":    func(args []string) string { return strings.ToLower(args[0]) },
	"strings.TrimSpace":  func(args []string) string { return strings.TrimSpace(args[0]) },
	"strings.Trim":       func(args []string) string { return strings.Trim(args[0], args[1]) },
	"strings.TrimLeft":   func(args []string) string { return strings.TrimLeft(args[0], args[1]) },
	"strings.TrimRight":  func(args []string) string { return strings.TrimRight(args[0], args[1]) },
	"strings.TrimPrefix": func(args []string) string { return strings.TrimPrefix(args[0], args[1]) },
	"strings.TrimSuffix": func(args []string) string { return strings.TrimSuffix(args[0], args[1]) },
	"strings.ReplaceAll": func(args []string) string { return strings.ReplaceAll(args[0], args[1], args[2]) },
	"path.Clean":         func(args []string) string { return path.Clean(args[0]) },
}

// standard works out the library functions that build strings and read settings.
func (m *machine) standard(callee foreign, c *call) (value, bool) {
	name := callee.path + "." + callee.name
	if rewrite := rewrites[name]; rewrite != nil {
		return each(c.arg(0), func(subject value) value { return rewritten(rewrite, subject, c) }), true
	}
	switch name {
	case "fmt.Sprintf":
		return format(asText(c.arg(0)), c.args[min(1, len(c.args)):]), true
	case "strconv.Itoa":
		return format(exactly("%d"), c.args), true
	case "strings.Join":
		return joinTexts(c.arg(0), c.arg(1)), true
	case "strings.HasPrefix", "strings.HasSuffix", "strings.Contains", "strings.Split":
		return inspectText(callee.name, asText(c.arg(0)), asText(c.arg(1))), true
	case "strings.Fields":
		return inspectText(callee.name, asText(c.arg(0)), text{}), true
	case "path.Join", "path/filepath.Join", "net/url.JoinPath":
		var parts value = &list{items: slices.DeleteFunc(slices.Clone(c.args), func(v value) bool { return asExact(v) == text{} })}
		if c.spread {
			parts = c.arg(0)
		}
		return each(joinTexts(parts, exactly("/")), cleanPath), true
	case "slices.Concat":
		return m.concatenate(c.args...), true
	case "slices.Clone", "maps.Clone", "net/http.HandlerFunc":
		return c.arg(0), true
	case "cmp.Or":
		if i := slices.IndexFunc(c.args, func(v value) bool { return !is[setting](v) && asExact(v) != text{} }); i >= 0 {
			return asPreset(c.args[i]), true
		}
		return setting{}, true
	case "os.Getenv", "os.LookupEnv":
		return setting{}, true
	case "github.com/spf13/viper.SetDefault":
		m.defaults[strings.ToLower(asText(c.arg(0)).head)] = c.arg(1)
		return nil, true
	case "github.com/spf13/viper.GetString":
		key := strings.ToLower(asText(c.arg(0)).head)
		if configured := m.configured(key); asText(configured).head != "" || m.defaults[key] == nil {
			return configured, true
		}
		return asPreset(m.defaults[key]), true
	}
	if callee.path == "flag" || callee.path == "github.com/spf13/pflag" || callee.path == "github.com/spf13/cobra" {
		return m.flag(callee.name, c)
	}
	return nil, false
}

// flag gives a command-line flag its default.
func (m *machine) flag(name string, c *call) (value, bool) {
	preset := asPreset(c.arg(len(c.args) - 2))
	switch name {
	case "String", "StringP":
		return preset, true
	case "StringVar", "StringVarP":
		if target, ok := c.arg(0).(pointer); ok {
			m.set(target.to, preset)
		}
		return nil, true
	}
	return nil, false
}

func rewritten(rewrite func([]string) string, subject value, c *call) value {
	if is[setting](subject) {
		return subject
	}
	args := make([]string, max(3, len(c.args)))
	for i, arg := range append([]value{subject}, c.args[min(1, len(c.args)):]...) {
		if asText(arg).open {
			return unknownText
		}
		args[i] = asText(arg).head
	}
	return text{preset: asText(subject).preset}.plus(exactly(rewrite(args)))
}

func inspectText(name string, subject, sought text) value {
	if subject.open || sought.open {
		return nil
	}
	var words []string
	switch name {
	case "HasPrefix":
		return boolean(strings.HasPrefix(subject.head, sought.head))
	case "HasSuffix":
		return boolean(strings.HasSuffix(subject.head, sought.head))
	case "Contains":
		return boolean(strings.Contains(subject.head, sought.head))
	case "Split":
		words = strings.Split(subject.head, sought.head)
	default:
		words = strings.Fields(subject.head)
	}
	parts := &list{open: subject.preset}
	for _, word := range words {
		parts.items = append(parts.items, exactly(word))
	}
	return parts
}

var formatVerb = lazy.Regexp(`%[-+# 0]*\d{0,2}[^%]|%%`)

func format(layout text, args []value) value {
	if layout.open {
		return unknownText
	}
	var result value = text{}
	done := 0
	for _, span := range formatVerb().FindAllStringIndex(layout.head, -1) {
		verb := layout.head[span[0]:span[1]]
		var piece value = exactly("%")
		if verb != "%%" {
			piece = each(at(args, 0), func(arg value) value { return formatOne(verb, arg) })
			args = args[min(1, len(args)):]
		}
		result = operate(token.ADD, operate(token.ADD, result, exactly(layout.head[done:span[0]])), piece)
		done = span[1]
	}
	return operate(token.ADD, result, exactly(layout.head[done:]))
}

func formatOne(verb string, arg value) value {
	if n, ok := arg.(scalar); ok && strings.ContainsAny(verb, "dvx") {
		return exactly(fmt.Sprintf(verb, constant.Val(n.Value)))
	}
	if verb == "%s" || verb == "%v" {
		return asText(arg)
	}
	return unknownText
}

func joinTexts(parts, separator value) value {
	items, isList := parts.(*list)
	if !isList || items.open {
		return unknownText
	}
	var result value = text{}
	for i, item := range items.items {
		if i > 0 {
			result = operate(token.ADD, result, separator)
		}
		result = operate(token.ADD, result, item)
	}
	return result
}

func cleanPath(v value) value {
	t := asText(v)
	if t.open {
		return t.withSingleSlashes()
	}
	if t.head != "" {
		t.head = path.Clean(t.head)
	}
	return t
}

var slashes = lazy.Regexp(`//+`)

func (t text) withSingleSlashes() text {
	t.head, t.tail = slashes().ReplaceAllString(t.head, "/"), slashes().ReplaceAllString(t.tail, "/")
	return t
}
