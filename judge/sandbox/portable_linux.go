package sandbox

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"strings"
)

// Where an image sees the judge's executable and the host's libraries.
const (
	librariesInside = "/lattice/lib"
	programInside   = librariesInside + "/lattice"
	loaderInside    = librariesInside + "/ld.so"
)

// portableSelf is the judge's executable with the host's own loader and
// libraries, so that it runs whatever C library an image has.
type portableSelf struct {
	// files maps places inside to the host's files.
	files map[string]string
	// command starts it.
	command []string
}

func findPortableSelf(self string) (portableSelf, error) {
	p := portableSelf{files: map[string]string{programInside: self}, command: []string{programInside}}
	loader, err := loaderOf(self)
	if err != nil || loader == "" {
		return p, err
	}
	p.files[loaderInside], p.command = loader, []string{loaderInside, "--library-path", librariesInside, programInside}
	// The libraries that it needs are those that this process has loaded.
	mappings, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		if start := strings.IndexByte(line, '/'); start >= 0 && strings.Contains(line[:start], " r-x") {
			// After an upgrade, the same path holds the library's successor.
			file := strings.TrimSuffix(strings.TrimSpace(line[start:]), " (deleted)")
			if name := libraryName(file); name != "" {
				p.files[librariesInside+"/"+name] = file
			}
		}
	}
	return p, err
}

// loaderOf is empty for a program that is linked statically.
func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", fmt.Errorf("reading Lattice's own executable: %w", err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00"), err
		}
	}
	return "", nil
}

// libraryName is the name by which programs ask for a library, and empty for any other file.
func libraryName(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	names, _ := file.DynString(elf.DT_SONAME) // Only a library has one.
	return strings.Join(names, "")
}

// script stands in for the executable where one path must start it.
func (p portableSelf) script() string {
	return "#!/bin/sh\nexec " + strings.Join(p.command, " ") + ` "$@"` + "\n"
}
