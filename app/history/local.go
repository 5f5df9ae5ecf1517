package history

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Off is the value of LATTICE_HISTORY that keeps no history.
const Off = "off"

// LocalPath is the user's own history, which all their repositories share.
func LocalPath() (string, error) {
	if file := os.Getenv("LATTICE_HISTORY"); file == Off {
		return "", errors.New("there is no history, since LATTICE_HISTORY is off")
	} else if file != "" {
		return filepath.Abs(file)
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the history: %w; set LATTICE_HISTORY", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Abs(filepath.Join(state, "lattice", "history.db"))
}

// LocalRepository identifies the repository in a folder of this machine.
func LocalRepository(root string) Repository {
	sum := sha256.Sum256([]byte(root))
	// 52 bits, so that readers of JSON with only floating point keep it exact.
	return Repository{ID: -1 - int64(binary.BigEndian.Uint64(sum[:])>>12), Name: filepath.Base(root)}
}
