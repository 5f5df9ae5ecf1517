package shell

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"lattice/judge/gate"
	"lattice/judge/lang/catalog"
	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

// Setup fetches the dependencies. These are the only commands that reach a registry.
func (s *Shell) Setup(ctx context.Context) ([]gate.Execution, error) {
	commands, err := s.setupCommands()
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
	}
	return executions, nil
}

func (s *Shell) setupCommands() ([]manifest.Command, error) {
	rules := s.options.Manifest.Judge
	if rules.CustomSetup && len(rules.Setup) > 0 {
		return rules.Setup, nil
	}
	var commands []manifest.Command
	for _, setup := range catalog.Setups(s.source) {
		if setup.Bin != "" {
			s.bins = append(s.bins, path.Join(s.session.View().Checkout, setup.Bin))
		}
		borrowed, err := s.borrow(setup.Installs)
		if err != nil {
			return nil, err
		}
		ambient := s.options.Installed != "" && setup.Ambient
		if !borrowed && !ambient && !rules.CustomSetup {
			commands = append(commands, manifest.Command{Run: setup.Script, Timeout: rules.Timeout})
		}
	}
	return commands, nil
}

// borrow lends the checkout a folder that the user has already installed.
func (s *Shell) borrow(folder string) (bool, error) {
	if s.options.Installed == "" || folder == "" || len(s.options.Tree.Under(folder)) > 0 {
		return false, nil
	}
	installed := filepath.Join(s.options.Installed, folder)
	if info, _ := os.Stat(installed); info == nil || !info.IsDir() {
		return false, nil
	}
	return true, workspace.Borrow(installed, filepath.Join(s.checkout.Name(), folder))
}
