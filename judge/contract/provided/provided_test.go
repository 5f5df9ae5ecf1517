package provided_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/contract/provided"
	"lattice/judge/lang/catalog"
)

type files = contracttest.Files

func show(src files, kind contract.Kind) string {
	facts := provided.Read(catalog.NewParser(), src, kind)
	return strings.Join(contracttest.Show(facts.Terms(), facts.Gaps...), "; ")
}

func TestMigrations(t *testing.T) {
	const create, rename, drop = "CREATE TABLE t (a int NOT NULL);\n", "ALTER TABLE t RENAME COLUMN a TO b;\n", "DROP TABLE t;\n"
	for name, src := range map[string]files{
		"goose":               {"db/migrations/9_a.sql": "-- +goose Up\n" + create + "-- +goose Down\n" + drop, "db/migrations/10_b.sql": "-- +goose Up\n" + rename},
		"golang-migrate":      {"db/01_a.up.sql": create, "db/02_b.up.sql": rename, "db/02_b.down.sql": drop},
		"Flyway":              {"db/migration/V1__a.sql": create, "db/migration/more/V1_1__scale_down.sql": rename, "db/migration/U2__b.sql": drop},
		"dbmate":              {"migrations/1_a.sql": "\ufeff-- migrate:up\r\n" + create + rename + "-- migrate:down transaction:false\r\n" + drop, "schema.sql": create},
		"Prisma":              {"prisma/migrations/9_a/migration.sql": create, "prisma/migrations/10_b/migration.sql": rename, "prisma/migrations/10_b/down.sql": drop},
		"folders by release":  {"migration/0.9/2_a.sql": "CREATE TABLE t (?);" + drop + create, "migration/0.10/1_b.sql": rename},
		"over their own dump": {"migration/latest.sql": "CREATE TABLE t (b int NOT NULL)", "migration/7_b.sql": "ALTER TABLE s RENAME TO t;" + rename},
		"a plain file":        {"sql/alter.sql": rename, "sql/schema.sql": drop + create},
		"from a schema":       {"schema.sql": create, "migrations/1_b.sql": rename},
		"not the product's": {
			"schema.sql": create + rename, "docs/z.sql": drop, "tests/z.sql": drop, "vendor/z.sql": drop, "queries/z.sql": drop,
		},
		"routines": {"schema.sql": create + "DELIMITER $$\nCREATE PROCEDURE p() BEGIN IF 1 THEN SELECT 1; END IF;\n" + drop + "END$$\nDELIMITER ;\n" +
			"CREATE FUNCTION f() RETURNS void AS $x$ BEGIN\n" + drop + "END $x$;\nCREATE TEMP TABLE z (a int);\nALTER TABLE seq OWNER TO me;\n" + rename},
	} {
		assert.Equal(t, "table t; t.b int NOT NULL", show(src, contract.Tables), name)
	}
}

func TestStatements(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE TABLE t (a int UNIQUE, b int, c int); ALTER TABLE t CHANGE b d varchar(3) NOT NULL, DROP c, DROP INDEX a, ADD PRIMARY KEY (d); RENAME TABLE t TO u": "table u; u.a int NULL; u.d varchar(3) NOT NULL; primary key u (d)",
		`CREATE TABLE "t" (a int UNIQUE, b text NOT NULL); ALTER TABLE ONLY t ALTER a TYPE numeric(4,1), ALTER b DROP NOT NULL, DROP CONSTRAINT t_a_key`:            "table t; t.a numeric(4,1) NULL; t.b text NULL",
		"CREATE TABLE t_u (a int UNIQUE); DROP INDEX t_u_a_key":                                                          "table t_u; t_u.a int NULL",
		"CREATE TABLE t (a int, b int); CREATE UNIQUE INDEX i ON t (a, b); CREATE UNIQUE INDEX j ON t (b); DROP INDEX j": "table t; t.a int NULL; t.b int NULL; unique key t (a, b)",
		"CREATE TABLE t (a int); CREATE TABLE IF NOT EXISTS t (b int); CREATE TABLE u (LIKE t); DROP TABLE t CASCADE":    "table u; u.a int NULL",
		"CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT DEFAULT (datetime('now'))) STRICT":                "table t; t.id integer NOT NULL; t.at text NULL; primary key t (id)",
		"DO $$ BEGIN IF true THEN ALTER TABLE public.t ADD b int; END IF; END $$":                                        "gap in tables t",
		"CREATE TABLE [dbo].[t] ([a] int)":                                      "gap in tables t",
		`CREATE TABLE "t" (a int DEFAULT 1` + strings.Repeat("+1", 9_900) + ")": "gap in tables t",
		"CREATE TABLE t (a int DEFAULT " + strings.Repeat("(", 1_000_000):       "gap in tables t",
	} {
		assert.Equal(t, want, show(files{"schema.sql": sql}, contract.Tables), sql[:min(len(sql), 200)])
	}
}

func TestFixtures(t *testing.T) {
	for file, content := range map[string]string{
		"lattice/fixtures/seed.sql": "insert into `plans` (id, name)\nvalues (1, \"a, b\");",
		"db/migrations/2_seed.sql":  `INSERT INTO public.plans VALUES (1, 'a, b'::text) ON CONFLICT DO NOTHING;`,
		"seeds/01_plans.csv":        "\ufeffid,name\r\n,\r\n1,\"a, b\"\r\n",
		"fixtures/plans.json":       `[{"id": 1, "name": "a, b"}]`,
		"data/seed.yaml":            "plans:\n  - {id: 1, name: 'a, b'}\n",
		"test/fixtures/plans.yml":   "free:\n  id: 1\n  name: a, b\n",
		"app/fixtures/initial.json": `[{"model": "plans", "pk": 1, "fields": {"name": "a, b"}}]`,
	} {
		assert.Equal(t, "seed row plans (1, a, b)", show(files{file: content}, contract.Seeds), file)
	}
	assert.Equal(t, "seed row plans (2)", show(files{"seeds/plans.csv": "id\n2", "tests/fixtures/plans.csv": "id\n1"}, contract.Seeds))
	assert.Equal(t, "seed row plans (2); gap in seeds tiers", show(files{
		"db/seed.sql": "INSERT INTO plans VALUES (2); INSERT INTO tiers SELECT * FROM (VALUES (1)) v", "db/query.sql": "INSERT INTO plans VALUES ($1)",
	}, contract.Seeds))
	assert.Equal(t, "gap in seeds plans", show(files{"seeds/plans.json": "[{"}, contract.Seeds))
}

func TestSeedRowsFollowLaterStatements(t *testing.T) {
	const rows, first, second = "INSERT INTO p (id, name) VALUES (1, 'a'), (2, 'b');\n", "seed row p (1, a)", "seed row p (2, b)"
	for sql, want := range map[string]string{
		"DELETE FROM p; TRUNCATE p;" + rows:                  first + "; " + second,
		rows + "TRUNCATE TABLE p":                            "",
		rows + "DELETE FROM p":                               "",
		rows + `DELETE FROM public."p" WHERE "id" IN (2, 3)`: first,
		rows + "DELETE FROM p WHERE id = 1 AND name = 'b'":   first + "; " + second,
		rows + "DELETE FROM p WHERE id > 5; DELETE FROM q":   first + "; " + second,
		rows + "UPDATE p SET name = 'c', x = 1 WHERE id = 1": "seed row p (1, c); " + second,
	} {
		assert.Equal(t, want, show(files{"db/seed.sql": sql}, contract.Seeds), sql)
	}
}

func TestUnread(t *testing.T) {
	src := files{"tools/release.rb": "", "tests/a.rs": ""}
	assert.Len(t, provided.Unread(src, nil, contract.Routes), 1)
	for _, name := range strings.Fields("a b c d e f g h i j") {
		src[name+".go"] = ""
	}
	assert.Empty(t, provided.Unread(src, []string{"a.go", "tests/a.rs"}, contract.Routes))
	assert.Len(t, provided.Unread(src, []string{"tools/release.rb"}, contract.Routes), 1)
}
