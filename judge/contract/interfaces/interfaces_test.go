package interfaces_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/contract/compare"
	"lattice/judge/contract/contracttest"
	"lattice/judge/contract/interfaces"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
)

const lend = `module: {id: LEND-1}
interfaces:
  - name: lend_book
    request:
      book_id: string(32)
      days: integer, at most 30
    response:
      due_at: datetime
      tags: list<string>
    errors: [BOOK_OUT, 40901, 404]
`

const service = `syntax = "proto3";
service Desk { rpc Lend(LendRequest) returns (LendReply); }
message LendRequest { string book_id = 1; }
message LendReply { repeated string tags = 1; }
`

type files = contracttest.Files

func readWith(t *testing.T, text string, others files) *interfaces.Spec {
	t.Helper()
	parsed, err := spec.Parse("s.yaml", []byte(text))
	require.NoError(t, err)
	return interfaces.Read(others, parsed)
}

func read(t *testing.T, text string) *interfaces.Spec {
	t.Helper()
	return readWith(t, text, files{"api/desk.proto": service})
}

// faults lists the promises that some code does not keep.
func faults(t *testing.T, op interfaces.Operation, code files) string {
	t.Helper()
	var all []string
	for _, r := range interfaces.Index(catalog.Signatures(catalog.NewParser(), code), nil).Check(op, "").Results {
		if r.State != compare.Kept {
			state := map[compare.State]string{compare.Missing: "missing", compare.Differs: "differs", compare.Unknown: "unknown"}[r.State]
			all = append(all, state+" "+r.What[strings.LastIndexAny(r.What, ". ")+1:])
		}
	}
	return strings.Join(all, ", ")
}

type variant struct{ old, replacement, want string }

func checkVariants(t *testing.T, op interfaces.Operation, file, code string, others files, variants ...variant) {
	t.Helper()
	for _, v := range append(variants, variant{}) {
		require.Contains(t, code, v.old)
		others[file] = strings.Replace(code, v.old, v.replacement, 1)
		assert.Equal(t, v.want, faults(t, op, others), "%s with %q as %q", file, v.old, v.replacement)
	}
}

func TestAnInterfaceInEachLanguage(t *testing.T) {
	op := read(t, lend).Operations[0]
	checkVariants(t, op, "desk/desk.go", `package desk
import ("context"; "net/http"; "time"; "library/model")
type Days int
type Page[T any] struct { Data T }
type Request struct { model.Ref; Length Days `+"`json:\"days\"`"+` }
type Loan struct { DueAt time.Time; Tags []string }
func (d *Desk) LendBook(ctx context.Context, in *Request) (Loan, error) { return d.lend(in) }
`, files{"model/ref.go": "package model\ntype Ref struct { BookID string }"},
		variant{"Days int", "Days string", "differs days"}, variant{`"days"`, `"length"`, "missing days"}, variant{`"days"`, `"-"`, "missing days"},
		variant{"model.Ref;", "", "missing book_id"}, variant{"model.Ref", "other.Ref", "unknown book_id"},
		variant{"in *Request", "bookID string, days uint8", ""}, variant{"in *Request", "in *http.Request", "unknown book_id, unknown days"},
		variant{"(Loan, error)", "Page[Loan]", ""}, variant{"(Loan, error)", "error", "missing due_at, missing tags"}, variant{"(Loan, error)", "(time.Time, []string)", ""},
		variant{"return d.lend(in)", `panic("later")`, "missing lend_book"}, variant{"func (d", "// func (d", "missing lend_book"},
		variant{"d.lend(in)", `d.atomically(func() { panic("retry") })`, ""}, variant{"func (d", "fun (d", "unknown lend_book"})
	checkVariants(t, op, "desk.py", `class Ref(BaseModel):
    book: str = Field(alias="bookId")
class Ask(Ref):
    days: Optional[int] = None
class Loan(TypedDict):
    due_at: datetime.datetime | None
    tags: list[str]
class Desk:
    @traced
    async def lend_book(self, ask: Ask, db: Session = Depends(session)) -> "Loan":
        return lend(ask)
`, files{},
		variant{"Optional[int]", "Optional[str]", "differs days"}, variant{"list[str]", "str | None", "differs tags"}, variant{"Ask(Ref)", "Ask", "missing book_id"},
		variant{"ask: Ask", "book_id, days=3", ""}, variant{"ask: Ask", "book_id", "missing days"}, variant{"ask: Ask", "book_id, **rest", "unknown days"},
		variant{"return lend(ask)", "if ask: return lend(ask)\n        raise NotImplementedError", ""},
		variant{"ask: Ask", "ask", "unknown book_id, unknown days"}, variant{` -> "Loan"`, "", "unknown due_at, unknown tags"},
		variant{`"Loan"`, "dict[str, Any]", "unknown due_at, unknown tags"}, variant{"return lend(ask)", "raise NotImplementedError", "missing lend_book"})
	checkVariants(t, op, "desk.ts", `interface Ref { bookId: string }
interface Ask extends Ref { days?: number | null }
class Due { constructor(public dueAt: Date) {} }
type Loan = Due & { tags: string[] };
export const lendBook = async (ask: Ask): Promise<Loan> => lend(ask);
`, files{},
		variant{"number |", "boolean |", "differs days"}, variant{" extends Ref", "", "missing book_id"}, variant{"Due & ", "", "missing due_at"},
		variant{"Due & { tags: string[] }", "Page<Loan>", "unknown due_at, unknown tags"}, variant{"ask: Ask", `ask: Omit<Ask, "days">`, "unknown book_id, unknown days"},
		variant{"ask: Ask", "{ bookId, days = 3 }", ""}, variant{"ask: Ask", "ask: any", "unknown book_id, unknown days"},
		variant{"async (ask: Ask): Promise<Loan> => lend(ask)", "wrap(lend)", "unknown lend_book"})
	assert.Equal(t, "unknown due_at, unknown tags", faults(t, op, files{"desk.js": "exports.lendBook = function ({ bookId: id, days = 3 }) { return lend(id) }"}))
	checkVariants(t, op, "src/Desk.java", `class Due { private java.time.Instant dueAt; }
class Loan extends Due { private List<String> tags; }
record Ask(@JsonProperty("book_id") String book, int days) {}
class Desk {
  public ResponseEntity<Result<Loan>> lendBook(@RequestBody Ask ask) { return lend(ask); }
}
class Result<T> { T data; }
`, files{},
		variant{"int days", "String days", "differs days"}, variant{`"book_id"`, `"isbn"`, "missing book_id"}, variant{" extends Due", "", "missing due_at"},
		variant{"private List", "static List", "missing tags"}, variant{"Ask ask", "HttpServletRequest ask", "unknown book_id, unknown days"},
		variant{" { return lend(ask); }", ";", "missing lend_book"})
}

func TestTheLiteralsThatAFunctionReturnsGiveItsFields(t *testing.T) {
	op := read(t, lend).Operations[0]
	checkVariants(t, op, "desk.py", "def lend_book(book_id, days) -> dict:\n    if not days:\n        return None\n    return {'due_at': due(days), 'tags': []}\n", files{},
		variant{"'tags'", "'notes'", "missing tags"}, variant{"'tags': []", "**rest", "unknown tags"}, variant{" -> dict", "", ""},
		variant{"return None", "return {'error': 1}", ""}, variant{"'tags'", "name", "unknown tags"})
	checkVariants(t, op, "desk.js", "export const lendBook = (bookId, days) => ({ dueAt: due(days), tags });", files{},
		variant{", tags", "", "missing tags"}, variant{"tags", "...rest", "unknown tags"}, variant{"({ dueAt: due(days), tags })", "lend(bookId)", "unknown due_at, unknown tags"})
}

func TestAnRPCNeedsAServer(t *testing.T) {
	ops := read(t, "module: m\ninterfaces: []\nproto: desk.proto\n").Operations
	require.Len(t, ops, 1)
	const generated = `// Code generated by protoc-gen-go. DO NOT EDIT.
package pb
type LendRequest struct { BookId string }
type LendReply struct { Tags []string }
func (s stub) Lend(*LendRequest) (*LendReply, error) { return s.call() }`
	const server = "package desk\nimport \"library/pb\"\nfunc (s *Server) Lend(in *pb.LendRequest) (*pb.LendReply, error) { return s.lend(in) }"
	checkVariants(t, ops[0], "desk/desk.go", server, files{"pb/desk.go": generated},
		variant{"*Server", "UnimplementedDeskServer", "missing Lend"}, variant{"*Server", "*deskClient", "missing Lend"},
		variant{"s.lend(in)", `nil, status.Error(codes.Unimplemented, "")`, "missing Lend"}, variant{"pb.LendReply", "pb.Other", "missing Lend"})
	checkVariants(t, ops[0], "pb/desk.go", generated, files{"desk/desk.go": server},
		variant{"BookId string", "", "missing book_id"}, variant{"[]string", "string", "differs tags"})
	checkVariants(t, ops[0], "desk.py", "class Desk(pb.DeskServicer):\n    def Lend(self, request, context):\n        return lend(request)\n", files{},
		variant{"(pb.DeskServicer)", "", "unknown Lend"}, variant{"return lend(request)", "context.abort(grpc.StatusCode.UNIMPLEMENTED)", "missing Lend"})
	checkVariants(t, ops[0], "desk.ts", "class Desk { lend(ask: LendRequest): Promise<LendReply> { return lend(ask) } }", files{},
		variant{"<LendReply>", "<{ tags: string[] }>", "unknown Lend"})
	checkVariants(t, ops[0], "Desk.java", "class Desk extends DeskImplBase { void lend(LendRequest in, StreamObserver<LendReply> out) { serve(in, out); } }", files{},
		variant{"serve(in, out)", "throw new UnsupportedOperationException()", "missing Lend"})
}

func TestASpecWithoutANameIsMatchedByItsFields(t *testing.T) {
	s := read(t, "spec_id: A-1\ninput_contract:\n  card: string，8 digits\n  owner: {age: int}\noutput_contract:\n  success: {token: string}\n  failure:\n    error_code: enum[BAD_CARD, LOCKED]\n")
	require.Len(t, s.Errors, 2)
	assert.Equal(t, "LOCKED", s.Errors[1].Name)
	checkVariants(t, s.Operations[0], "a.go", "package a\nfunc Enter(card string, owner struct{ Age int }) (token string, err error) { return find(card) }", files{},
		variant{"token string, err", "string,", "unknown contract"}, variant{"card string", "card, path string", "unknown contract"},
		variant{"card string", "card int", "unknown contract"}, variant{"Age", "Born", "unknown contract"})
}

func TestAnUnreadableProtoIsAGap(t *testing.T) {
	for proto, reason := range map[string]string{"service {": "syntax error", strings.Repeat("message A {", 501): "nest deeper", strings.Repeat(" ", 1<<20+1): "larger than"} {
		gaps := readWith(t, lend+"proto: a.proto", files{"a.proto": proto}).Gaps
		require.Len(t, gaps, 1, reason)
		assert.Contains(t, gaps[0].Reason, reason)
	}
}

func TestReadingYAML(t *testing.T) {
	s := read(t, lend)
	assert.Equal(t, "LEND-1", s.ID)
	assert.Equal(t, 6, s.Operations[0].Request[1].Line)
	assert.Len(t, s.Errors, 2, "an HTTP status is no error code")
	assert.Equal(t, s, read(t, "\ufeff"+strings.ReplaceAll(lend, "\n", "\r\n")))

	for _, errors := range []string{"[A, B, etc.]", "[A，B 等]", "ENUM[A, B, ...]", "enum[A、B等]", "[A: why, {code: B}, 等等]"} {
		s = read(t, "module: m\ninterfaces:\n- name: f\n  errors: "+errors)
		require.Len(t, s.Errors, 2, errors)
		assert.Equal(t, "AB", s.Errors[0].Name+s.Errors[1].Name, errors)
		assert.Empty(t, s.Gaps, errors)
	}

	merged := read(t, "shared: &s {a: int, b: int}\nmodule:\n  interfaces:\n    f:\n      request: {<<: *s, b: string}\n      response: [{name: c, type: int}, d: bool]\n").Operations[0]
	assert.Equal(t, "b string, a int, c int, d bool", fmt.Sprintf("%s %s, %s %s, %s %s, %s %s", merged.Request[0].Name, merged.Request[0].Type,
		merged.Request[1].Name, merged.Request[1].Type, merged.Response[0].Name, merged.Response[0].Type, merged.Response[1].Name, merged.Response[1].Type))

	for tail, reason := range map[string]string{
		"  - request: {a: int}": "no name", "  - {name: f, request: Ask}": "not a list of fields",
	} {
		gaps := read(t, lend+tail).Gaps
		require.Len(t, gaps, 1, reason)
		assert.Contains(t, gaps[0].Reason, reason)
	}
}
