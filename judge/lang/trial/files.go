package trial

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"lattice/judge/lang"
)

// Load reads the experiment in a runner's folder. It is nil when the command is
// only being recorded.
func Load(runnerDir string) (*lang.Experiment, error) {
	content, err := os.ReadFile(filepath.Join(runnerDir, lang.ExperimentFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	experiment := new(lang.Experiment)
	return experiment, json.Unmarshal(content, experiment)
}

// Conduct searches among the targets that this start of the runner would have
// run, and leaves the observations in the runner's folder.
func Conduct(runnerDir string, experiment *lang.Experiment, targets []lang.Target, harness Harness) error {
	name := filepath.Join(runnerDir, lang.ObservationsFolder, rand.Text()+".jsonl")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	records := json.NewEncoder(file)
	err = Search(experiment, targets, harness, func(observation lang.Observation) error { return records.Encode(observation) })
	return errors.Join(err, file.Close())
}
