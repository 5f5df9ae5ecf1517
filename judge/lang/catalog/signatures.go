package catalog

import (
	"path"

	"lattice/judge/lang"
	"lattice/judge/lang/golang"
	"lattice/judge/lang/golang/gosig"
	"lattice/judge/lang/java/javasig"
	"lattice/judge/lang/javascript"
	"lattice/judge/lang/javascript/jssig"
	"lattice/judge/lang/python"
	"lattice/judge/lang/python/pysig"
	"lattice/judge/lang/signature"
)

// Signatures reads the functions and types of a commit's production code. Generated
// code implements nothing, and only Go's spells out the fields of its types.
func Signatures(parser *Parser, src lang.Source) []*signature.File {
	var all []*signature.File
	for _, file := range src.Paths() {
		if !ReadsFacts(file) || lang.Foreign(file) || ServesTests(file) || isSample(file) {
			continue
		}
		role := RoleOf(src, file)
		if role != lang.Production && path.Ext(file) != ".go" {
			continue
		}
		out := &signature.File{Path: file}
		if err := readSignatures(parser, src, out); err != nil {
			out.Fault = err.Error()
		}
		if role != lang.Production {
			out.Functions, out.Fault = nil, ""
		}
		all = append(all, out)
	}
	return all
}

func readSignatures(parser *Parser, src lang.Source, out *signature.File) error {
	read := javasig.Read
	switch languageOf(out.Path) {
	case &golang.Language:
		read = gosig.Read
	case &python.Language:
		read = pysig.Read
	case &javascript.Language:
		read = jssig.Read
	}
	file, err := parser.Parse(src, out.Path)
	if err != nil {
		return err
	}
	if read(file, out); file.Syntax.HasErrors() {
		out.Fault = out.Path + " has syntax errors"
	}
	return nil
}
