package main

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"lattice/judge/spec/anchor"
)

const checkout = "../.."

// otherProgramsFlags are those that the manual names without their program.
var otherProgramsFlags = []string{"--no-sandbox", "--logfile", "--cfg", "--require-review"}

type manualPage struct {
	links []string
	// spans are the code spans, and lines those of the code blocks.
	spans, lines []string
}

func readFromCheckout(file string) ([]byte, error) { return os.ReadFile(filepath.Join(checkout, file)) }

func readManual(t *testing.T) map[string]manualPage {
	t.Helper()
	files, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	pages := map[string]manualPage{}
	for _, file := range append(files, "README.md", "CHANGELOG.md") {
		file = strings.TrimPrefix(file, checkout+"/")
		source, err := readFromCheckout(file)
		require.NoError(t, err)
		var page manualPage
		root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
		require.NoError(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			switch node := node.(type) {
			case *ast.Link:
				page.links = append(page.links, string(node.Destination))
			case *ast.Image:
				page.links = append(page.links, string(node.Destination))
			case *ast.CodeSpan:
				var span []byte
				for part := node.FirstChild(); part != nil; part = part.NextSibling() {
					span = append(span, part.(*ast.Text).Value(source)...)
				}
				page.spans = append(page.spans, string(span))
			case *ast.FencedCodeBlock, *ast.CodeBlock:
				joined := strings.ReplaceAll(string(node.Lines().Value(source)), "\\\n", " ")
				page.lines = slices.AppendSeq(page.lines, strings.Lines(joined))
			}
			return ast.WalkContinue, nil
		}))
		pages[file] = page
	}
	return pages
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := readManual(t)
	indexed := map[string]bool{"README.md": true}
	for file, page := range pages {
		for _, link := range page.links {
			address, err := url.Parse(link)
			require.NoError(t, err, file)
			if address.IsAbs() {
				continue
			}
			target := file
			if address.Path != "" {
				target = path.Join(path.Dir(file), address.Path)
			}
			indexed[target] = indexed[target] || file == "README.md"
			if _, err := os.Stat(filepath.Join(checkout, target)); !assert.NoError(t, err, "%s links to %s", file, link) || address.Fragment == "" {
				continue
			}
			anchors, err := anchor.Read(readFromCheckout, target)
			require.NoError(t, err)
			assert.True(t, anchors.Has(address.Fragment), "%s links to %s", file, link)
		}
	}
	for file := range pages {
		assert.True(t, indexed[file], "README.md does not link to %s", file)
	}
}

func TestTheManualsCommandsExist(t *testing.T) {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	root.InitDefaultHelpFlag()
	for wrong, word := range map[string]string{"lattice juge": "juge", "$ lattice task next|nxt": "nxt", "A=b lattice judge [--bass REF]": "--bass"} {
		require.Equal(t, []string{word}, unknownWords(root, wrong))
	}
	for file, page := range readManual(t) {
		for _, code := range slices.Concat(page.spans, page.lines) {
			assert.Empty(t, unknownWords(root, code), "%s: %s", file, code)
		}
		for _, span := range page.spans {
			if name, ok := flagIn(span); ok && !slices.Contains(otherProgramsFlags, "--"+name) {
				assert.True(t, anyHasFlag(root, name), "%s: no command has %s", file, span)
			}
		}
	}
}

func TestTheArchitecturesPathsExist(t *testing.T) {
	for _, span := range readManual(t)["docs/architecture.md"].spans {
		if top, _, nested := strings.Cut(span, "/"); nested && slices.Contains([]string{"app", "cmd", "judge", "webhook"}, top) {
			_, err := os.Stat(filepath.Join(checkout, span))
			assert.NoError(t, err)
		}
	}
}

// unknownWords lists the subcommands and flags that a call of lattice names and the program lacks.
func unknownWords(root *cobra.Command, code string) (unknown []string) {
	words := strings.Fields(code)
	for len(words) > 0 && (words[0] == "$" || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	if len(words) == 0 || words[0] != root.Name() {
		return nil
	}
	command := root
	for _, word := range words[1:] {
		if slices.Contains([]string{"#", "|", "&&"}, word) {
			break
		}
		if name, ok := flagIn(word); ok {
			if command.Flag(name) == nil {
				unknown = append(unknown, "--"+name)
			}
			continue
		}
		if !command.HasSubCommands() || word == "…" {
			continue
		}
		choices := command.Commands()
		for name := range strings.SplitSeq(word, "|") {
			if i := slices.IndexFunc(choices, func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
				command = choices[i]
			} else {
				unknown = append(unknown, name)
			}
		}
	}
	return unknown
}

// flagIn reads a flag's name from the likes of [--json], --json-out[=FILE] and --base REF.
func flagIn(word string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(word, "["), "--")
	name := rest[:strings.IndexAny(rest+" ", " =[]")]
	return name, ok && strings.Trim(name, "-") != ""
}

func anyHasFlag(command *cobra.Command, name string) bool {
	return command.Flag(name) != nil || slices.ContainsFunc(command.Commands(), func(c *cobra.Command) bool { return anyHasFlag(c, name) })
}
