package database

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

// lockSpace sets our advisory locks apart from those of other programs.
const lockSpace = 0x4c415454

// sessionSettings end the transaction of a process that hangs, or whose host is
// gone, so that its locks hold nobody up. Write relies on the level of isolation.
const sessionSettings = `SET idle_in_transaction_session_timeout = '15s'; SET default_transaction_isolation = 'read committed';
	SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`

// IsPostgres reports whether an address is a Postgres URL.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// Name is an address as a message may show it: without a password.
func Name(address string) string {
	if !IsPostgres(address) {
		return address
	}
	config, err := parse(address)
	if err != nil {
		return "on Postgres"
	}
	return config.ConnConfig.Database + " on " + config.ConnConfig.Host
}

// Public is an error's text for people other than the operator, who must not learn where the database is or who logs in to it.
func Public(err error) string {
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	if _, refused := errors.AsType[*pgconn.PgError](err); unreachable || refused {
		return "the service's database failed, and its log says how"
	}
	return err.Error()
}

func parse(address string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The library's message quotes the URL, and hides only a password that is well formed.
		return nil, errors.New("the URL is not valid, or names a file that cannot be read: " +
			"its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with special characters percent-encoded")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	return config, nil
}

func (db *DB) connectPostgres(ctx context.Context, _ Durability) (unlock func() error, _ error) {
	config, err := parse(db.address)
	if err != nil {
		return nil, err
	}
	settle := func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	// Three pools, so that neither busy workers nor slow pages delay a webhook.
	db.Writer = stdlib.OpenDB(*config.ConnConfig, stdlib.OptionAfterConnect(settle))
	db.independent = stdlib.OpenDB(*config.ConnConfig, stdlib.OptionAfterConnect(settle))
	db.readers = stdlib.OpenDB(*config.ConnConfig)
	limit(db.Writer, 6)
	limit(db.independent, 2)
	limit(db.readers, 4)

	holder, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	unlock = func() error { return holder.Close(context.WithoutCancel(ctx)) }
	if err = settle(ctx, holder); err == nil {
		_, err = holder.Exec(ctx, `SELECT pg_advisory_lock($1, $2)`, lockSpace, int(schema))
	}
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

// Native returns a pool for what database/sql cannot do on Postgres, LISTEN and COPY, which the caller closes.
func (db *DB) Native(ctx context.Context) (*pgxpool.Pool, error) {
	config, err := parse(db.address)
	if err != nil {
		return nil, err
	}
	config.MinConns, config.MaxConns = 0, 1
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}
