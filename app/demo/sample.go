package demo

import (
	_ "embed" // The sample is an archive because a folder with a go.mod cannot be embedded.
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"lattice/app/standin"
)

//go:embed sample.txtar
var sampleArchive []byte

// sample has the files of each commit, by the commit's name.
type sample map[string]standin.Files

func loadSample() sample {
	commits := sample{}
	for _, file := range txtar.Parse(sampleArchive).Files {
		commit, path, _ := strings.Cut(file.Name, "/")
		if commits[commit] == nil {
			commits[commit] = standin.Files{}
		}
		commits[commit][path] = string(file.Data)
	}
	return commits
}
