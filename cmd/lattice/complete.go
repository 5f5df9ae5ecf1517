package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lattice/judge"
	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/spec/shelf"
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
	steps := workingManifest(repo.Root).Steps
	names := judge.StepNames(steps)
	for _, step := range steps {
		if i := slices.Index(names, step.Name); i >= 0 && step.Builtin != "" {
			names[i] = cobra.CompletionWithDesc(step.Name, gates.For(step).Doc)
		}
	}
	return names
}

func specIDs(cmd *cobra.Command, repo *workspace.Local) []string {
	folder, err := workspace.OpenFolder(cmd.Context(), repo.Root)
	if err != nil {
		return nil
	}
	var ids []string
	entries, _ := shelf.Find(folder, workingManifest(repo.Root).Specs)
	for _, s := range shelf.Specs(entries) {
		ids = append(ids, s.ID)
	}
	return ids
}

// workingManifest has only the defaults when a folder has no usable one.
func workingManifest(dir string) *manifest.Manifest {
	if parsed, _ := manifest.Load(dir, gates.Adjustable()); parsed != nil {
		return parsed
	}
	return &manifest.Manifest{Specs: manifest.SpecsOf(nil)}
}
