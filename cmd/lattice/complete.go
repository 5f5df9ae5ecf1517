package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

func registerCompletions(cmd *cobra.Command) {
	for flag, candidates := range map[string]func(*cobra.Command, *workspace.Local) []string{
		"base": branches, "only": stepNames, "skip": stepNames, "spec": specIDs,
	} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			repo, err := workspace.OpenLocal(cmd.Context(), ".")
			if err != nil {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			defer repo.Close()
			names := candidates(cmd, repo)
			// In a list, only the part after the last comma is being completed.
			for i := range names {
				names[i] = typed[:strings.LastIndex(typed, ",")+1] + names[i]
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		}))
	}
}

func branches(cmd *cobra.Command, repo *workspace.Local) []string {
	names, _ := repo.Branches(cmd.Context())
	return names
}

func stepNames(_ *cobra.Command, repo *workspace.Local) []string {
	var names []string
	for _, step := range workingManifest(repo).Steps {
		if step.Builtin == "" {
			names = append(names, step.Name)
		} else {
			names = append(names, cobra.CompletionWithDesc(step.Name, gates.For(step).Doc))
		}
	}
	return names
}

func specIDs(_ *cobra.Command, repo *workspace.Local) []string {
	files, _ := filepath.Glob(filepath.Join(repo.Root, workingManifest(repo).Specs.Dir, "*", "spec.md"))
	for i, file := range files {
		files[i] = filepath.Base(filepath.Dir(file))
	}
	return files
}

// workingManifest is empty when there is no usable one: completion has no way to complain.
func workingManifest(repo *workspace.Local) *manifest.Manifest {
	content, _ := os.ReadFile(filepath.Join(repo.Root, manifest.Path))
	if parsed, err := manifest.Parse(content, gates.Adjustable()); err == nil {
		return parsed
	}
	return &manifest.Manifest{}
}
