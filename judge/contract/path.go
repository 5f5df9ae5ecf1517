package contract

import (
	"strings"

	"lattice/judge/lazy"
)

// Parameter stands for each parameter in a Pattern.
const Parameter = "{}"

// Pattern is a path without its framework's spelling.
type Pattern struct {
	Segments []string
	// Required counts the segments before the first optional one.
	Required int
	// Open means that the path also answers everything below it.
	Open bool
}

func (p Pattern) String() string { return "/" + strings.Join(p.Segments, "/") }

// Shapes lists the paths that the pattern stands for: one, unless it has optional segments.
func (p Pattern) Shapes() []string {
	var shapes []string
	for n := len(p.Segments); n >= p.Required; n-- {
		shapes = append(shapes, Pattern{Segments: p.Segments[:n]}.String())
	}
	return shapes
}

var (
	anchors      = strings.NewReplacer("{$}", "", "/?$", "", "/^", "/")
	spansFolders = lazy.Regexp(`^(\*|\+$|\{\*|\[+\.\.\.|<path:|\((\?P?<\w+>)?\.[*+])|(\.\.\.|:path|:\.[*+]|=\*\*)\}$|^:\w+(\*|\+|\(\.[*+]\))$`)
	isOptional   = lazy.Regexp(`^:\w+([(<].*[)>])?\?$|^\[\[|^\{\w+\?\}$`)
	optionalPart = lazy.Regexp(`\{/([:*]\w+)\}`)
	namedByColon = lazy.Regexp(`^[:*]\w*`)
)

// ReadPath ignores the names, constraints and spelling of parameters, and a final slash.
func ReadPath(path string) Pattern {
	path = optionalPart().ReplaceAllString(strings.TrimSuffix(anchors.Replace(path), "$"), "/$1?")
	var p Pattern
	for path != "" {
		shape, rest := readSegment(path)
		if written := strings.TrimSuffix(path[:len(path)-len(rest)], "/"); shape != "" {
			p.Segments, p.Open = append(p.Segments, shape), spansFolders().MatchString(written)
			if !isOptional().MatchString(written) {
				p.Required = len(p.Segments)
			}
		}
		path = rest
	}
	return p
}

func readSegment(path string) (shape, rest string) {
	var out []byte
	inParameter := false
	for path != "" && path[0] != '/' {
		c, size := path[0], 1
		// In /items:batch the colon is a letter like any other.
		opensWord := len(out) == 0 || strings.IndexByte("-.@", out[len(out)-1]) >= 0
		switch {
		case strings.IndexByte("{<([", c) >= 0:
			size = bracketed(path)
		case c == '*', c == '+' && len(out) == 0, c == ':' && opensWord:
			size = max(1, len(namedByColon().FindString(path)))
		case inParameter && (c == '?' || c == '+'):
		default:
			if c != '\\' {
				out = append(out, c)
			}
			path, inParameter = path[1:], false
			continue
		}
		if !inParameter {
			out = append(out, Parameter...)
		}
		path, inParameter = path[size:], true
	}
	return string(out), strings.TrimPrefix(path, "/")
}

// bracketed is the length of the bracket that opens text, with all that it holds.
func bracketed(text string) int {
	opener := text[0]
	closer := "}>)]"[strings.IndexByte("{<([", opener)]
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
