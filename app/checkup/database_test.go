package checkup_test

import (
	"database/sql"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/attest"
	"lattice/app/database"
	"lattice/app/database/postgrestest"
	"lattice/app/store"
)

// execute runs statements on the world's database, of either kind.
func (w *world) execute(statements ...string) {
	driver, address := "sqlite", w.env["LATTICE_DATABASE_URL"]
	if database.IsPostgres(address) {
		driver = "pgx"
	}
	db, err := sql.Open(driver, address)
	require.NoError(w, err)
	defer db.Close()
	for _, statement := range statements {
		_, err := db.ExecContext(w.Context(), statement)
		require.NoError(w, err)
	}
}

func TestADatabaseIsReadAndNeverMigrated(t *testing.T) {
	for kind, address := range map[string]func(*world) string{
		"sqlite":   func(w *world) string { return w.write("data/lattice.db", "") },
		"postgres": func(w *world) string { return postgrestest.URL(w) },
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			w.env["LATTICE_DATABASE_URL"] = address(w)
			for range 2 {
				assert.Contains(t, strings.Join(w.examine(), "\n"), "the next start migrates it from 0 to")
			}
			opened, err := store.Open(t.Context(), w.env["LATTICE_DATABASE_URL"])
			require.NoError(t, err)
			require.NoError(t, opened.Close())
			before := w.files()
			assert.Contains(t, strings.Join(w.examine(), "\n"), "is up to date")
			assert.Equal(t, before, w.files())

			w.execute(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
			w.finds("fail database: .*at migration 999")
		})
	}
}

func TestFaultsOfPostgres(t *testing.T) {
	const password = "not-the-password"
	w := newWorld(t)
	sound, err := url.Parse(postgrestest.URL(t))
	require.NoError(t, err)
	right, _ := sound.User.Password()
	w.secrets = append(w.secrets, right, password)
	guest := "guest_" + sound.Path[1:]
	w.env["LATTICE_DATABASE_URL"] = sound.String()
	w.execute(`CREATE USER `+guest+` PASSWORD '`+password+`'`, `REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
	place := "@" + sound.Host + sound.Path + "?sslmode=disable"
	for address, want := range map[string]string{
		"postgres://lattice:" + password + place:             "does not answer: .*password authentication failed",
		"postgres://lattice:%" + password + place:            "is not valid",
		"postgres://127.0.0.1:0/" + password + place:         "is not valid",
		"postgres://" + guest + ":" + password + place:       "cannot create tables",
		sound.String() + "&default_transaction_read_only=on": "is read-only",
	} {
		w.env["LATTICE_DATABASE_URL"] = address
		w.finds("fail database: .*" + want)
	}
}

func TestOnlyWorkersNeedASandbox(t *testing.T) {
	w := newWorld(t)
	w.env["LATTICE_DATABASE_URL"] = postgrestest.URL(t)
	for role, want := range map[string]string{"web": "ok sandbox: the role web", "worker": "fail sandbox"} {
		w.env["LATTICE_ROLE"] = role
		assert.Contains(t, strings.Join(w.examine(), "\n"), want)
	}
}

func TestProcessesOnPostgresShareASigningKey(t *testing.T) {
	w := newWorld(t)
	w.env["LATTICE_DATABASE_URL"] = postgrestest.URL(t)
	require.NoError(t, attest.CreateKey(w.path("shared.key")))
	require.NoError(t, attest.CreateKey(w.path("other.key")))
	shared, err := attest.LoadSigner(w.path("shared.key"))
	require.NoError(t, err)
	opened, err := store.Open(t.Context(), w.env["LATTICE_DATABASE_URL"])
	require.NoError(t, err)
	defer opened.Close()
	member, err := opened.Join(t.Context(), store.Process{SigningKey: string(shared.PublicKey()), Term: time.Minute})
	require.NoError(t, err)
	require.NoError(t, member.Leave(t.Context()))

	w.finds("fail signing: .*another key")
	w.env["LATTICE_SIGNING_KEY_FILE"] = w.path("other.key")
	w.finds("warn signing: .*another key")
	w.env["LATTICE_SIGNING_KEY_FILE"] = w.path("shared.key")
	w.finds()
}
