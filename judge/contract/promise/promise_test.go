package promise_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/contract/contracttest"
	"lattice/judge/contract/promise"
	"lattice/judge/spec"
)

// read takes ´ for a backtick.
func read(t testing.TB, text string, files contracttest.Files) *promise.Set {
	t.Helper()
	s, err := spec.Parse("specs/cart/spec.md", []byte(strings.ReplaceAll(text, "´", "`")))
	require.NoError(t, err)
	set, err := promise.Read(s, files)
	require.NoError(t, err)
	return set
}

// check also reads each spec as Windows saves it. The promises are joined by semicolons.
func check(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		for _, text := range []string{c[1], "\ufeff" + strings.ReplaceAll(c[1], "\n", "\r\n")} {
			set := read(t, text, nil)
			assert.Equal(t, c[2], strings.Join(contracttest.Show(set.Promises(), set.Gaps...), "; "), c[0])
		}
	}
}

func TestRoutes(t *testing.T) {
	const table = "| Method | Path |\n|---|---|\n"
	check(t, [][3]string{
		{"after an id", "| API | Method | Path | Note |\n|-|-|-|-|\n| API-1 | POST | /a/:id | like GET /b |", "POST /a/:id"},
		{"path first, in Chinese", "| 端点 | 方法 | 描述 |\n|-|-|-|\n| ´/a/{id}´（公开） | **get** | 查询 |", "GET /a/{id}"},
		{"joined methods", table + "| GET/PUT | /a |\n| ´GET´, ´POST´ | /b?page=1 |\n| GET\\|HEAD | /c |", "GET /a; PUT /a; GET /b; POST /b; GET /c; HEAD /c"},
		{"one cell", "| Endpoint | Use |\n|-|-|\n| ´DELETE /a/<int:id>´ | Remove |", "DELETE /a/<int:id>"},
		{"no header", "| GET | /a |\n| PUT | /b |", "GET /a; PUT /b"},
		{"a relative path", table + "| GET | api/a/<pk>/<int:n> |", "GET /api/a/<pk>/<int:n>"},
		{"a list", "## API\n\n- ´GET /a´ lists them\n- **POST** ´/a´ - adds one\n- Remove one: ´DELETE /a/:id´\n- It is like ´GET /z´.", "GET /a; POST /a; DELETE /a/:id"},
		{"a list elsewhere", "## Design\n\n- ´GET /a´: the list\n- ´GET /z´ stays as it is", "GET /a"},
		{"endpoint lines", "**Endpoint**: ´POST /a´\n\n接口：GET /b\n\n### 2.1 Remove (´DELETE /c/:id´)\n\n´PUT /d´", "POST /a; GET /b; DELETE /c/:id; PUT /d"},
		{"lines of their own", "### Add\n\n- 请求方式：POST\n- 请求路径：´/a´\n\n### List\n\n| Item | Value |\n|-|-|\n| Path | /b |\n| Method | GET |", "POST /a; GET /b"},
		{"a block", "## API\n\n´´´\nGET    /a/:id   one\nGET /a/me\n´´´\n\n´´´http\nGET /a/spring HTTP/1.1\nPOST /a/42/b\n´´´", "GET /a/:id; GET /a/me"},
		{"a base path", "## API\n\nBase path: ´/api/v1´\n\n" + table + "| GET | /a |\n| GET | / |\n| GET | /api/v1/b |", "GET /api/v1/a; GET /api/v1; GET /api/v1/b"},
		{"a base URL below", table + "| GET | /a |\n\nAll paths are relative to https://shop.example/v2.", "GET /v2/a"},
		{"a base of one section", "## API\n\n### Admin\n\n接口前缀：´/admin´\n\n- GET /a\n\n### Public\n\n- GET /b", "GET /admin/a; GET /b"},
		{"a base among conventions", "## API\n\n### Rules\n\n- Base URL: ´/v1´\n\n### Carts\n\n- GET /a", "GET /v1/a"},
		{"a prefix of something else", "Cache keys have the prefix ´/cache´.\n\n" + table + "| GET | /a |", "GET /a"},
		{"retired", "## API\n\n- ~~GET /a~~\n- GET /b (removed)\n- GET /c - replaces ´GET /d´\n- GET /e - lists removed items", "GET /c; GET /e; no route GET /a; no route GET /b; no route GET /d"},
		{"the default template", "## 5. 接口契约\n\n| 契约 | 内容 |\n|-|-|\n| 调用方式 | HTTP ´POST /a´，´GET /a/:id´ 查询 |\n| 外部依赖 | POST /pay |\n| 失败响应 | 409 CART_EMPTY，不重试 |", "POST /a; GET /a/:id; CART_EMPTY"},
		{"marks and answers", "| Method | Path | Response | Change |\n|-|-|-|-|\n| DELETE | /a | Removed | new |\n| GET | /b | List | Removed |", "DELETE /a; no route GET /b"},
		{"a product about pages", "# Pages\n\n## Pages API\n\n### Create a test\n\n" + table + "| POST | /tests |", "POST /tests"},
		{"expected answers", "## API\n\n| Method | Path | Expected status |\n|-|-|-|\n| POST | /a | 201 |\n| GET | /nothing | 404 |", "POST /a"},
		{"when it is called", "## API\n\n| Method | Path | When |\n|-|-|-|\n| POST | /a | At checkout |", "POST /a"},
		{"with a host", table + "| GET | http://localhost:8080/a |\n| GET | {{baseUrl}}/b |\n| GET | https://pay.example/c |", "GET /a; GET /b"},
		{"other orders", "## API\n\n1. Add one — ´POST /a´\n2. ´/b/:id´ (GET/PUT): one\n3. delete /c\n4. Slow - ´GET /z´ takes a second\n5. Later — ´GET /y´", "POST /a; GET /b/:id; PUT /b/:id; DELETE /c"},
		{"offered to others", "## API for third-party clients\n\n- GET /a\n\n### Follow-ups\n\n- GET /follow-ups\n\n## 面向第三方的接口\n\n- GET /b", "GET /a; GET /follow-ups; GET /b"},
		{"sample values", "## API\n\n- GET /a/:id\n- GET /a/me\n- GET /a/TEN - gives 10\n- GET /b/RSS", "GET /a/:id; GET /a/me; GET /b/RSS"},
		{"sketched in TypeScript", "## API\n\n´´´ts\nPOST /a\ninterface Body {}\n// GET /z\n´´´", "POST /a"},
		{"full beside a base", "Prefix: ´/carts´\n\n" + table + "| GET | /api/v1/carts/:id |\n| GET | /api/docs |", "GET /api/v1/carts/:id; GET /carts/api/docs"},
		{"OpenAPI in a block", "Base path: /no\n\n´´´yaml\nopenapi: 3.0.0\nservers: [{url: /v1}]\npaths:\n  /a/{id}:\n    get: {}\n  /a/RSS:\n    get: {}\n´´´", "GET /v1/a/{id}; GET /v1/a/RSS"},
		{"its paths alone", "Base path: /v1\n\n´´´yaml\n/a:\n  summary: All\n  post: {}\n´´´\n\n´´´json\n{\"paths\": {\"/b\": {\"put\": {}}}}\n´´´", "POST /v1/a; PUT /v1/b"},
		{"broken OpenAPI", "´´´yaml\nopenapi: 3.0.0\npaths: [\n´´´", "gap in routes "},

		{"other YAML", "´´´yaml\npaths:\n  - /a\nvolumes:\n  /data: ro\n´´´\n\n## Upstream\n\n´´´yaml\nopenapi: 3.0.0\npaths: {/a: {get: {}}}\n´´´", ""},
		{"a design's cross-references", "## Requirements Traceability\n\n| Requirement | Interface |\n|-|-|\n| 1.1 | POST /a |\n\n## Testing Strategy\n\n- ´GET /b´\n\n## API\n\n" + table + "| GET | /c/999 |", ""},
		{"not built", "We will not add these:\n\n- ´GET /a´\n\n## Open questions\n\n- ´GET /b´: needed?\n\n## Follow-ups\n\n- ´GET /c´\n\n## Calls to the bank\n\n- ´GET /d´", ""},
		{"not ours to serve", "## Webhooks sent\n\n- ´POST /a´\n\n## Phase 2 (not in this change)\n\n- ´GET /b´\n\n## Change log\n\n- ´GET /c´\n\n## 本期不做\n\n- ´GET /d´\n\n## 调用的订单服务接口\n\n- GET /e", ""},
		{"trial requests", "## Checks\n\n| Method | Path | Expected |\n|-|-|-|\n| GET | /a | 200 |", ""},
		{"prose", "Clients send a GET request to ´/a´.\n\n´GET /b´ is slow today, and\nPOST /c is too.", ""},
		{"criteria", "| # | When | Then |\n|-|-|-|\n| AC-1 | GET /nothing | 404 |\n\n- AC-2: GET /b", ""},
		{"pages", "| Page | Path |\n|-|-|\n| Cart | /cart |\n\n## Frontend routes\n\n- GET /checkout", ""},
		{"other services", "## Third-party APIs\n\n" + table + "| POST | /charges |\n\n## API\n\n- POST https://pay.example/v1/x\n\nWe call the bank:\n\n- POST /pay\n\nOurs:\n\n- GET /a", "GET /a"},
		{"out of scope", "## Scope\n\n- Out of scope:\n  - ´DELETE /a´\n- In scope:\n  - ´GET /a´\n\n## API\n\n- PUT /a (future)", "GET /a"},
		{"an example", "## API\n\nExample:\n\n´´´\nGET /a/spring\n´´´\n\n´´´bash\nGET /b\n´´´", ""},
		{"a comment and a template", "<!--\n- GET /a\n-->\n\n" + table + "| {METHOD} | {path} |", ""},
	})
}

func TestErrorCodes(t *testing.T) {
	check(t, [][3]string{
		{"numbers", "| Error code | Meaning |\n|-|-|\n| 0 | Fine |\n| 40401 | Unknown |\n| ´-101´ | Bad |\n| 20000 | Success |\n| 404 | Absent |", "40401; -101"},
		{"symbols", "| Code | HTTP | Description |\n|-|-|-|\n| CART_EMPTY | 409 | Empty |\n| ´expired´ | 410 | Old |\n| OK | 200 | Fine |", "CART_EMPTY; expired"},
		{"both", "| Identifier | Code | HTTP Code |\n|-|-|-|\n| ErrBind | 100003 | 400 |\n| ErrSuccess | 100001 | 200 |", "ErrBind = 100003"},
		{"Chinese", "### 5.1 错误码\n\n| 错误码 | 触发条件 | 副作用 |\n|-|-|-|\n| ４０９０１ | 重复 | 无 |\n| {ERROR_CODE} | 条件 | 无 |", "40901"},
		{"a small number beside its status", "| Error code | HTTP |\n|-|-|\n| 101 | 400 |\n| 404 | 404 |\n| 7 | 400 |", "101; 7"},
		{"a route's column", "| Method | Path | Error Codes |\n|-|-|-|\n| GET | /a | 400, 404 NO_CART, 40902 |\n| PUT | /a | none |", "GET /a; PUT /a; NO_CART; 40902"},
		{"a list", "## Errors\n\n- CART_EMPTY: no items\n- 409 ´TOO_MANY´ (40903) - full\n- 500: unexpected\n- Retry after 1000 ms\n- 3000 ms is the longest wait", "CART_EMPTY; TOO_MANY = 40903"},
		{"a label", "**Error codes**: ´NO_CART´, 40401", "NO_CART; 40401"},
		{"repeated in part", "| Name | Error code |\n|-|-|\n| NO_CART | 40401 |\n\nErrors: NO_CART, 40401", "NO_CART = 40401"},
		{"retired", "| Error code | Status |\n|-|-|\n| 40401 | deprecated |", "no error code 40401"},
		{"no word of errors", "## Interface\n\n| Code | Meaning |\n|-|-|\n| 0 | Fine |\n| 1001 | Old |\n| NO_CART | Absent |\n\n| When | Error |\n|-|-|\n| Used | 40902 |", "1001; NO_CART; 40902"},
		{"an extended status", "| Code | Description |\n|-|-|\n| 41001 | Old |\n| 110000 | Beijing |\n| SPRING_SALE | Ten off |", "41001"},
		{"the meaning first", "Errors:\n\n- Expired: 41001\n- Switch: ´RETRY_ON_ERROR´\n- Longest wait: 50000", "41001"},
		{"called a status", "| 状态码 | 说明 |\n|-|-|\n| 200 | 好 |\n| 41001 | 过期 |", "41001"},
		{"a list in the interface", "## API\n\n- ´41001´: expired\n- 10000 rows at most\n- MAX_ROWS: the limit", "41001"},
		{"a sentence after it", "It refuses with these codes:\n\n- 41001 The coupon has expired", "41001"},

		{"others' errors", "## Errors\n\n- ´ECONNRESET´: retried\n\n### Payment provider errors\n\n- ´card_declined´: shown", ""},
		{"requirements and fields", "### Error handling\n\n- **FR-027**: The system says why\n- ´cart_id´ unknown → 404\n- ´no_cart´: unknown", "no_cart"},
		{"statuses", "## Errors\n\n| 状态码 | 场景 |\n|-|-|\n| 200 | 好 |\n\n| Code | Meaning |\n|-|-|\n| 404 | Absent |\n| 400 Bad Request | Bad |", ""},
		{"steps", "## Error handling\n\n| Step | Action |\n|-|-|\n| 1 | Retry |\n\n1. Retry", ""},
		{"variables", "## Errors\n\n| Variable | Default |\n|-|-|\n| MAX_RETRIES | 3 |\n\n## Configuration\n\n- DATABASE_URL: where", ""},
		{"other codes", "## Coupons\n\n| Code | Amount |\n|-|-|\n| SPRING_SALE | 500 |\n\n| Code | Status |\n|-|-|\n| SUMMER_SALE | active |", ""},
		{"what goes wrong", "## Errors\n\n| Error | Response |\n|-|-|\n| Timeout after 3000 ms | Retry |\n| ´DATABASE_URL´ is unset | Stop |", ""},
	})
}

func TestSQL(t *testing.T) {
	block := func(sql string) string { return "´´´sql\n" + sql + "\n´´´\n" }
	check(t, [][3]string{
		{"MySQL", block("CREATE TABLE ´a´ (´id´ bigint unsigned AUTO_INCREMENT, n varchar(8) DEFAULT NULL COMMENT '名;', p decimal(6,2), PRIMARY KEY (id), UNIQUE KEY u (n), KEY i (p)) ENGINE=InnoDB"),
			"table a; a.id bigint NOT NULL; a.n varchar(8) NULL; a.p decimal(6,2); primary key a (id); unique key a (n)"},
		{"Postgres", block("create table s.a (id serial primary key, at timestamp with time zone not null, tags text[], INDEX i (at));"),
			"table a; a.id serial NOT NULL; a.at timestamptz NOT NULL; a.tags text[]; primary key a (id)"},
		{"altered", block("ALTER TABLE a ADD COLUMN b int NOT NULL, DROP COLUMN c;\nDROP TABLE z;"), "table a; a.b int NOT NULL; no column a.c; no table z"},
		{"full-width signs", block("CREATE TABLE a（b\u3000int COMMENT '甲，乙'，c int）；"), "table a; a.b int; a.c int"},
		{"below the criteria", "## Acceptance Criteria\n\n´´´sql\nCREATE TABLE a (b int);\n´´´\n\n´´´sql\nINSERT INTO a VALUES (1);\n´´´", "table a; a.b int"},
		{"no semicolons", block("CREATE TABLE a (b int)\nCREATE TABLE c (d int)"), "table a; a.b int; table c; c.d int"},
		{"with its undoing", block("-- +goose Up\nCREATE TABLE a (b int);\n-- +goose Down\nDROP TABLE a;"), "table a; a.b int"},
		{"its undoing by name", block("-- 4.up.sql\nALTER TABLE a ADD b int;\n-- 4.down.sql\nALTER TABLE a DROP b;") + "**File**: ´4.down.sql´\n\n" + block("DROP TABLE a;") + "**SQL (down)**:\n" + block("DROP TABLE a;"), "table a; a.b int"},
		{"a word about rollback", "Rollback: not needed.\n\n" + block("-- Rollback: drop it\nCREATE TABLE a (b int);"), "table a; a.b int"},
		{"MySQL's indexes in Postgres", block("CREATE TABLE a (b bigserial, key varchar(8), INDEX i (b DESC), FULLTEXT KEY (key));"), "table a; a.b bigserial NOT NULL; a.key varchar(8)"},
		{"unlabelled", "´´´\nCREATE TABLE a (b int);\n´´´", "table a; a.b int"},
		{"rows", block("INSERT INTO a (b, c) VALUES (1, 'it''s'), (-2, now());"), "seed row a (1, it's); seed row a (-2, (computed))"},
		{"queries", block("SELECT * FROM a WHERE ...;\nINSERT INTO a (b) VALUES (?);\nINSERT INTO a VALUES ($1, 2);\nINSERT INTO a VALUES (@b);\nINSERT INTO a VALUES ('<b>');\nINSERT INTO a SELECT 1;"), ""},
		{"columns left out", block("CREATE TABLE a (\n ...\n b int\n …,\n c enum('x', ...),\n ...\n) ...;\nCREATE TABLE d (e int,\n -- other columns\n);"), "table a; a.b int; a.c enum; table d; d.e int"},
		{"only shown", "To roll back, run:\n\n" + block("DROP TABLE a;") + "\nIt writes a row, for example:\n\n" + block("INSERT INTO a VALUES (1);") + "## The table before this change\n\n" + block("CREATE TABLE a (b int);"), ""},
		{"introduced by a denial", "This does not add a table. Run it before this change ships:\n\n" + block("ALTER TABLE a ADD b int;"), "table a; a.b int"},
		{"a stray comma", block("CREATE TABLE a (b int,);"), "table a; a.b int"},
		{"not parsed", block("CREATE TABLE a (b int int);\nCREATE TABLE c (d int);"), "table c; c.d int; gap in tables a"},
	})
	set := read(t, "# Cart\n\n"+block("-- carts\nCREATE TABLE a (\n  b int, -- c\n  c int\n);\nALTER TABLE a ...;\nINSERT INTO a VALUES\n(1, 2),\n(3, 4);"), nil)
	var lines []int
	for _, term := range set.Promises() {
		lines = append(lines, term.Line)
	}
	assert.Equal(t, []int{5, 6, 7, 11, 12}, lines)
	require.Len(t, set.Gaps, 1)
	assert.Equal(t, 9, set.Gaps[0].Line)
}

func TestOpenAPI(t *testing.T) {
	files := contracttest.Files{
		"specs/cart/contracts/api.yaml": "openapi: 3.1.0\nservers:\n  - url: https://{host}/{v}\n    variables: {v: {default: v1}}\npaths:\n  /a/{id}:\n    parameters: []\n    get: {}\n  /b:\n    $ref: b.yaml\n",
		"swagger.json":                  "{\n\t\"swagger\": \"2.0\", \"basePath\": \"/api\",\n\t\"paths\": {\"/c\": {\"post\": {}}}\n}",
		"broken-openapi.yaml":           "paths: [",
		"config.yaml":                   "paths: {/x: {get: 1}}",
	}
	for text, want := range map[string][]string{
		"## API\n\nSee [the contract](contracts/api.yaml) and `config.yaml`.": {"GET /v1/a/{id}", "gap in routes "},
		"---\nopenapi: swagger.json\n---\n":                                   {"POST /api/c"},
		"---\nopenapi: absent.yaml\n---\n":                                    {"gap in routes "},
		"See `broken-openapi.yaml`.":                                          {"gap in routes "},
		"## Third-party APIs\n\nSee `swagger.json`.":                          nil,
	} {
		set := read(t, text, files)
		assert.Equal(t, want, contracttest.Show(set.Promises(), set.Gaps...), text)
	}
	assert.Equal(t, 8, read(t, "OpenAPI: contracts/api.yaml", files).Routes[0].Line)
}

func BenchmarkRead(b *testing.B) {
	for _, size := range []int{100, 1000} {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, "## API %d\n\nSome words.\n\n| Method | Path | Error codes |\n|-|-|-|\n| GET | /a%d | %d |\n\n```sql\nCREATE TABLE t%d (a int);\n```\n", i, i, 40000+i, i)
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				read(b, text.String(), nil)
			}
		})
	}
}
