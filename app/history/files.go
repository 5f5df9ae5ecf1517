package history

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxRecordBytes bounds a record, an outcome, and a line of an export.
const maxRecordBytes = 128 << 20

var errTooLarge = fmt.Errorf("larger than %d MiB", maxRecordBytes>>20)

// Import reads a record, an outcome or an export, or a folder: one of such
// files, the shell Lattice's lattice/state, or its sink.
func (im *Importer) Import(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	read := im.file
	if info.IsDir() {
		read = im.folder
	}
	if err := read(ctx, path, im.Into); err != nil {
		return err
	}
	return im.flush(ctx)
}

func (im *Importer) folder(ctx context.Context, dir string, into Repository) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		im.leaveOut(dir, err)
		return nil
	}
	holdsRecords := func(e os.DirEntry) bool {
		return slices.Contains([]string{"eval-runs", "outcomes", "projects"}, e.Name())
	}
	// Beside such folders lie other documents, which were never records.
	parent := slices.ContainsFunc(entries, holdsRecords)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case entry.Name() == "projects":
			err = im.sink(ctx, path)
		case holdsRecords(entry):
			err = im.folder(ctx, path, into)
		case !parent && (extension == ".json" || extension == ".jsonl"):
			err = im.file(ctx, path, into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sink makes each of its projects a repository, known by its name alone.
func (im *Importer) sink(ctx context.Context, dir string) error {
	projects, err := os.ReadDir(dir)
	for _, project := range projects {
		if project.IsDir() {
			err = errors.Join(err, im.folder(ctx, filepath.Join(dir, project.Name()), LocalRepository(project.Name())))
		}
	}
	return err
}

func (im *Importer) file(ctx context.Context, path string, into Repository) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		return im.add(ctx, entry{path: path}, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return im.add(ctx, entry{path: path}, err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxRecordBytes)
	var header exportHeader
	if lines.Scan() && json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")), &header) == nil && header.SchemaVersion == exportVersion {
		return im.export(ctx, path, header, lines)
	}
	e := entry{path: path, repository: into}
	err = e.read(path)
	return im.add(ctx, e, err)
}

// ReadRecordFile reads one record, Lattice's or the shell Lattice's, without storing it.
func ReadRecordFile(path string) (Run, error) {
	var e entry
	err := e.read(path)
	if e.outcome != nil {
		err = errors.New("an outcome, not a record")
	}
	return e.run, err
}

func (e *entry) read(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if info.Size() > maxRecordBytes {
		return errTooLarge
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	document, err := repaired(content)
	if err != nil {
		return err
	}
	var sort struct{ Kind string }
	if json.Unmarshal(document, &sort) != nil || sort.Kind != "outcome-link" {
		e.run, err = readRecord(document, info.ModTime())
		return err
	}
	e.outcome = &Outcome{}
	return cmp.Or(json.Unmarshal(document, e.outcome), e.outcome.Check())
}

func (im *Importer) export(ctx context.Context, path string, header exportHeader, lines *bufio.Scanner) error {
	repositories := map[int64]Repository{}
	for _, repository := range header.Repositories {
		if repositories[repository.ID] = repository; len(header.Repositories) == 1 {
			repositories[repository.ID] = cmp.Or(im.Into, repository)
		}
	}
	for number := 2; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var line exportLine
		err := json.Unmarshal(lines.Bytes(), &line)
		e := entry{path: fmt.Sprintf("%s:%d", path, number), repository: repositories[line.Repository], outcome: line.Outcome}
		if err == nil && line.Outcome != nil {
			err = line.Outcome.Check()
		} else if err == nil {
			e.run, err = line.run()
		}
		if err := im.add(ctx, e, err); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		im.leaveOut(path, fmt.Errorf("the rest was not read: %w", err))
	}
	return nil
}

func (line exportLine) run() (Run, error) {
	if len(line.Revisions) == 0 {
		return Run{}, errors.New("neither a run nor an outcome")
	}
	run, err := readRecord(line.Record, line.Revisions[0].At)
	run.claim, run.Revisions, run.Logs, run.LogsPruned = line.claim, line.Revisions, line.Logs, line.LogsPruned
	return run, err
}
