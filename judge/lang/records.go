package lang

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"syscall"
)

// The limits on what one runner may report for one command.
const (
	MaxResultFiles = 10_000
	MaxResultBytes = 128 << 20
	MaxRecords     = 500_000
	MaxRecordBytes = 1 << 20
)

// ReadRecords streams a runner's results, which the command could have
// tampered with. Each file is a series of JSON lines, given to visit in order.
func ReadRecords[Record any](r *Run, visit func(Record) error) error {
	return readFolder(r, ResultsFolder, visit)
}

// Started reports whether the command started the runner at all.
func (r *Run) Started() bool {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return false
	}
	defer root.Close()
	names, _ := list(root, path.Join(r.Runner, ResultsFolder))
	return len(names) > 0
}

// Observations reads the results of the run's Experiment.
func (r *Run) Observations() ([]Observation, error) {
	var all []Observation
	err := readFolder(r, ObservationsFolder, func(observation Observation) error {
		all = append(all, observation)
		return nil
	})
	return all, err
}

func readFolder[Record any](r *Run, name string, visit func(Record) error) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	folder := path.Join(r.Runner, name)
	names, err := list(root, folder)
	if err != nil {
		return err
	}
	reader := recordReader[Record]{root: root, visit: visit}
	for _, name := range names {
		if err := reader.read(path.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

func list(root *os.Root, folder string) ([]string, error) {
	dir, err := root.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(MaxResultFiles + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(entries) > MaxResultFiles {
		return nil, fmt.Errorf("there are more than %d result files", MaxResultFiles)
	}
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			return nil, fmt.Errorf("%q is not a regular file", entry.Name())
		}
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	return names, nil
}

type recordReader[Record any] struct {
	root    *os.Root
	visit   func(Record) error
	bytes   int64
	records int
}

func (r *recordReader[Record]) read(name string) error {
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if r.bytes += info.Size(); r.bytes > MaxResultBytes {
		return fmt.Errorf("the results are larger than %d MiB", MaxResultBytes>>20)
	}
	lines := bufio.NewScanner(io.LimitReader(file, info.Size()))
	lines.Buffer(nil, MaxRecordBytes)
	for lines.Scan() {
		if r.records++; r.records > MaxRecords {
			return fmt.Errorf("there are more than %d results", MaxRecords)
		}
		var record Record
		if err := json.Unmarshal(lines.Bytes(), &record); err != nil {
			return fmt.Errorf("a result is damaged: %w", err)
		}
		if err := r.visit(record); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a result is larger than %d MiB", MaxRecordBytes>>20)
	}
	return lines.Err()
}
