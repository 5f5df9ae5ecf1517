package shell

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/gate"
	"lattice/judge/lang"
	"lattice/judge/manifest"
	"lattice/judge/projects"
	"lattice/judge/workspace"
)

// Setup fetches a project's dependencies. These are the only commands that reach a registry.
func (s *Shell) Setup(ctx context.Context, project string) ([]gate.Execution, error) {
	commands, err := s.setupCommands(s.options.Manifest.Project(project))
	if err != nil {
		return nil, err
	}
	var executions []gate.Execution
	for _, command := range commands {
		jobs, err := s.Expand(command)
		if err != nil {
			return nil, err
		}
		jobs[0].Registries = true
		execution, err := s.Run(ctx, jobs[0])
		if executions = append(executions, execution); err != nil || execution.Code != 0 {
			return executions, err
		}
		s.installed[command.Run] = true
	}
	return executions, nil
}

func (s *Shell) setupCommands(project manifest.Project) ([]manifest.Command, error) {
	rules := s.options.Manifest.Judge
	// The repository's own commands replace every default, its projects' too.
	if len(project.Setup) > 0 || len(rules.Setup) > 0 {
		return project.Setup, nil
	}
	var commands []manifest.Command
	for _, setup := range s.defaultSetups(project) {
		borrowed, err := s.borrow(setup.Installs)
		if err != nil {
			return nil, err
		}
		ambient := s.options.Installed != "" && setup.Ambient
		if setup.Bin != "" && ambient && !borrowed && project.Name != "" {
			// The user may keep one environment for all the projects.
			setup.Installs, setup.Bin = path.Base(setup.Installs), strings.TrimPrefix(setup.Bin, project.Dir+"/")
			if _, err := s.borrow(setup.Installs); err != nil {
				return nil, err
			}
		}
		if setup.Bin != "" {
			s.bins[project.Name] = append(s.bins[project.Name], path.Join(s.session.View().Checkout, setup.Bin))
		}
		if !borrowed && !ambient && !rules.CustomSetup && !project.CustomSetup && !s.installed[setup.Script] {
			commands = append(commands, manifest.Command{Run: setup.Script, Timeout: rules.Timeout, Project: project.Name})
		}
	}
	return commands, nil
}

// defaultSetups adds the user's Python environment to a project that lists no requirements.
func (s *Shell) defaultSetups(project manifest.Project) []lang.Setup {
	setups := projects.Setups(s.source, s.options.Manifest, project)
	folder := path.Join(project.Dir, ".venv")
	if (s.isInstalled(folder) || s.isInstalled(".venv")) && !slices.ContainsFunc(setups, func(setup lang.Setup) bool { return setup.Bin != "" }) {
		setups = append(setups, lang.Setup{Installs: folder, Bin: folder + "/bin", Ambient: true})
	}
	return setups
}

// borrow lends the checkout a folder that the user has already installed.
func (s *Shell) borrow(folder string) (bool, error) {
	if lent, err := s.lend(folder); !lent || err != nil || path.Base(folder) != "node_modules" {
		return lent, err
	}
	// The members of a workspace have folders of their own, which link into its one.
	for _, file := range s.options.Tree.Under(path.Dir(folder)) {
		if dir := path.Dir(file); path.Base(file) == "package.json" && projects.NodeWorkspace(s.source, dir) == path.Dir(folder) {
			if _, err := s.lend(path.Join(dir, "node_modules")); err != nil {
				return true, err
			}
		}
	}
	return true, nil
}

// isInstalled reports whether the user has a folder that the commit lacks.
func (s *Shell) isInstalled(folder string) bool {
	if s.options.Installed == "" || folder == "" || len(s.options.Tree.Under(folder)) > 0 {
		return false
	}
	info, err := os.Stat(filepath.Join(s.options.Installed, folder))
	return err == nil && info.IsDir()
}

func (s *Shell) lend(folder string) (bool, error) {
	if !s.isInstalled(folder) {
		return false, nil
	}
	installed := filepath.Join(s.options.Installed, folder)
	if s.installed[installed] {
		return true, nil
	}
	s.installed[installed] = true
	return true, workspace.Borrow(installed, filepath.Join(s.checkout.Name(), folder))
}
