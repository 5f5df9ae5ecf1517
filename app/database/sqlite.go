package database

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the database/sql driver
)

// Durability is what a power cut may undo of a SQLite database. Postgres has its own setting.
type Durability string

// A Durable commit waits for the disk. The last Quick ones can be lost.
const (
	Durable Durability = "synchronous(FULL)"
	Quick   Durability = "synchronous(NORMAL)"
)

// Open opens the SQLite file at an absolute path. Readers never wait for a writer.
func Open(path string, pragmas ...string) (*sql.DB, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_pragma": append([]string{"busy_timeout(5000)", "journal_mode(WAL)"}, pragmas...),
		"_txlock": {"immediate"},
	}.Encode()}
	return sql.Open("sqlite", source.String())
}

func (db *DB) connectSQLite(ctx context.Context, durability Durability) (unlock func() error, err error) {
	if db.Writer, err = Open(db.address, string(durability)); err != nil {
		return nil, err
	}
	db.Writer.SetMaxOpenConns(1)
	db.independent = db.Writer
	if db.readers, err = Open(db.address, "mmap_size(1073741824)"); err != nil {
		return nil, err
	}
	limit(db.readers, 8)
	if err := os.MkdirAll(filepath.Dir(db.address), 0o700); err != nil {
		return nil, err
	}
	// Neither SQLite's switch to WAL nor a migration waits for another process's.
	lock := flock.New(db.address + "-lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	if err := createPrivate(db.address); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock.Close, nil
}

// limit keeps a pool's connections while they are in use, and gives their memory back afterwards.
func limit(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(time.Minute)
}

// createPrivate never opens a file that exists: closing it would drop the locks
// that SQLite holds on it in this process.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
