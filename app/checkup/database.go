package checkup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sys/unix"

	"lattice/app/database"
	"lattice/app/store"
)

// The store is never opened here: that would migrate it, and take over the service's jobs.
func (e *examination) database(ctx context.Context) {
	if address := e.config.DatabaseURL; database.IsPostgres(address) {
		e.postgres(ctx, address)
	} else {
		e.sqlite(ctx, address)
	}
}

func (e *examination) sqlite(ctx context.Context, file string) {
	const giveRights = "Give the service's user the file and its folder, or correct database_url."
	folder := nearest(filepath.Dir(file))
	if err := unix.Access(folder, unix.W_OK); err != nil {
		e.fail("database", folder+" cannot be written: "+err.Error(), giveRights)
		return
	}
	if err := unix.Access(file, unix.R_OK|unix.W_OK); errors.Is(err, fs.ErrNotExist) {
		e.ok("database", "the first start makes "+file)
		return
	} else if err != nil {
		e.fail("database", file+" cannot be written: "+err.Error(), giveRights)
		return
	}
	options := "mode=ro&_pragma=busy_timeout(5000)"
	// With no log, nobody has it open, and a plain reader would leave a log behind.
	if _, err := os.Stat(file + "-wal"); err != nil {
		options += "&immutable=1"
	}
	var health string
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: options}).String())
	if err == nil {
		defer db.Close()
		err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&health)
	}
	if err == nil && health != "ok" {
		err = errors.New(health)
	}
	if err != nil {
		e.fail("database", file+" is not a sound SQLite database: "+err.Error(), "Correct database_url, or restore the file from a backup.")
		return
	}
	e.schema(ctx, db, file, `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = 'goose_db_version'`)
}

func (e *examination) postgres(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// An error here can quote the password, and so can the database's name when a slash cut the password short.
	config, err := pgxpool.ParseConfig(address)
	if err != nil || strings.Contains(config.ConnConfig.Database, "@") {
		e.fail("database", "database_url is not valid, or names a file that cannot be read", "Write it as postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded.")
		return
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	var standby, mayCreate bool
	err = db.QueryRowContext(ctx, `SELECT current_setting('transaction_read_only') = 'on',
		COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&standby, &mayCreate)
	switch name := database.Name(address); {
	case err != nil:
		e.fail("database", name+" does not answer: "+err.Error(), "Start Postgres, create the database, and check the host, user and password in database_url.")
	case standby:
		e.fail("database", name+" is read-only", "Point database_url at the primary server.")
	case !mayCreate:
		e.fail("database", "this user cannot create tables in "+name, "Make it the owner: ALTER DATABASE name OWNER TO user")
	default:
		e.schema(ctx, db, name, `SELECT to_regclass('goose_db_version') IS NOT NULL`)
		e.sharedKey(ctx, db, name)
	}
}

// sharedKey compares the signing key with that of the processes which have served from Postgres.
func (e *examination) sharedKey(ctx context.Context, db *sql.DB, name string) {
	var known string
	// There is no table or no row before the first start.
	if db.QueryRowContext(ctx, `SELECT pem FROM signing_key`).Scan(&known) != nil || known == e.publicKey {
		return
	}
	const fix = "Give every process the same key, as signing_key_file."
	if message := "the records in " + name + " are signed with another key"; e.config.SigningKeyFile == "" {
		e.fail("signing", message, fix)
	} else {
		e.warn("signing", message, fix+" To change it, stop them all first.")
	}
}

// schema compares a database with this build. hasVersion asks whether it was ever migrated.
func (e *examination) schema(ctx context.Context, db *sql.DB, name, hasVersion string) {
	var migrated bool
	var version int64
	newest, err := store.NewestMigration()
	if err == nil {
		err = db.QueryRowContext(ctx, hasVersion).Scan(&migrated)
	}
	if migrated {
		err = db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`).Scan(&version)
	}
	switch {
	case err != nil:
		e.fail("database", name+" cannot be read: "+err.Error(), "Use the database user that made Lattice's tables.")
	case version > newest:
		e.fail("database", fmt.Sprintf("%s is at migration %d, and this build knows only %d", name, version, newest), "Run the newer Lattice, or restore a backup from before the upgrade.")
	case version < newest:
		e.ok("database", fmt.Sprintf("%s answers, and the next start migrates it from %d to %d", name, version, newest))
	default:
		e.ok("database", name+" answers, and is up to date")
	}
}
