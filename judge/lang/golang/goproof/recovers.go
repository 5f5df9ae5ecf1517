package goproof

import (
	"bytes"
	"go/ast"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lattice/judge/lang/golang/gosyntax"
)

// watchRecovers adds to the sources those test files of a folder that recover
// from panics, rewritten to say so. A crash then stays one, even if the test
// reports it as a failure of its own.
func watchRecovers(checkout, folder string, sources map[string][]byte) error {
	entries, err := os.ReadDir(filepath.Join(checkout, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if !strings.HasSuffix(name, "_test.go") || !entry.Type().IsRegular() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			return err
		}
		if !bytes.Contains(content, []byte("recover")) {
			continue
		}
		syntax, err := gosyntax.Parse(name, content)
		if err != nil || syntax.HasErrors() {
			continue
		}
		m := newMutator(syntax.(*gosyntax.Tree), content)
		for node := range ast.Preorder(m.tree.File) {
			if call, ok := node.(*ast.CallExpr); ok && isName(call.Fun, "recover") && len(call.Args) == 0 {
				m.wrap(call, m.probe+".Recovered(", ")")
			}
		}
		if m.sites > fixedSite {
			sources[name] = newTemplate(content, m.insertions)
		}
	}
	return nil
}
