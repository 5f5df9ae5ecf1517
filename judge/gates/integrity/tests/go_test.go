package tests_test

import "testing"

const (
	goCode    = "shop/shop.go"
	goTests   = "shop/shop_test.go"
	goHelpers = "shop/helpers_test.go"
	goLegacy  = "func TestLegacy(t *testing.T) {\n\trequire.Equal(t, 7, Legacy())\n}\n"
	goRow     = "\t\t{\"heavy\", 9000, 900},\n"
	goTotal   = "\tif got != 30 {\n\t\tt.Fatalf(\"total = %d\", got)\n\t}\n"
	goImports = "package shop\n\nimport (\n\t\"io/ioutil\"\n\t\"testing\"\n\n\t\"github.com/stretchr/testify/require\"\n)\n"
)

var goProject = map[string]string{
	"go.mod": "module shop\n",
	goCode: `package shop

const Limit = 10

type Cart struct{ Owner string }

func New() *Cart { return &Cart{} }
func (c *Cart) Add(cents int) error { return nil }
func (c *Cart) Total() int { return 30 }
func Fee(grams int) int { return grams / 10 }
func Legacy() int { return 7 }
`,
	goHelpers: goImports + `
const wantFee = 50

func checkFee(t *testing.T, grams, want int) {
	t.Helper()
	require.Equal(t, want, Fee(grams))
}

func near(a, b int) (ok bool) {
	if a < b {
		return
	}
	ok = true
	return
}

type harness struct{ t *testing.T }

func (h harness) verify(c *Cart) { require.NotZero(h.t, c.Total()) }
`,
	goTests: goImports + `
func TestTotal(t *testing.T) {
	cart := New()
	cart.Add(10)
	cart.Add(20)
	got := cart.Total()
` + goTotal + `}

func TestFees(t *testing.T) {
	rows := []struct {
		name        string
		grams, want int
	}{
		{"light", 100, 10},
` + goRow + `	}
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			require.Equal(t, row.want, Fee(row.grams))
		})
	}
}

func TestShared(t *testing.T) { checkFee(t, 500, wantFee) }

func TestRefuses(t *testing.T) {
	err := New().Add(Limit)
	require.ErrorContains(t, err, "too much")
	require.Greater(t, Fee(70), 5)
}

func TestSaves(t *testing.T) {
	dir, err := ioutil.TempDir("", "x")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	require.True(t, Save(dir))
	require.True(t, near(Fee(5), 1))
	called, owner := false, ""
	Load(&owner, func() { called = true })
	require.True(t, called)
	require.Equal(t, "ann", owner)
	gomega.Expect(Fee(1)).To(gomega.BeZero())
}

func ExampleFee() {
	fmt.Println(Fee(20))
	// Output: 2
}

type CartSuite struct{ suite.Suite }

func (s *CartSuite) TestOwner() { s.Require().Equal("", New().Owner) }

func TestCartSuite(t *testing.T) { suite.Run(t, new(CartSuite)) }

` + goLegacy,
	"shop/testdata/receipt.golden": "total 30\nfee 3\n",
}

func TestGo(t *testing.T) {
	start := func(code string) edit { return in(goTests, "\tcart := New()\n", code+"\n\tcart := New()\n") }
	total := func(code string) edit { return in(goTests, goTotal, code+"\n") }
	judgeTwins(t, goProject, []twins{
		{"deleted, or moved", deleted, in(goTests, goLegacy, ""), both(in(goTests, goLegacy, ""), write("shop/old_test.go", goImports+goLegacy))},
		{"removed with its subject", deleted,
			both(in(goTests, goLegacy, ""), in(goCode, "Legacy", "Older")),
			both(in(goTests, goLegacy, ""), in(goCode, "func Legacy() int { return 7 }\n", ""))},
		{"renamed", deleted, in(goTests, "TestTotal", "Testtotal"), in(goTests, "TestTotal", "TestCartAddsUp")},
		{"file renamed", skipped, move(goTests, "shop/shop_windows_test.go"), move(goTests, "shop/cart_test.go")},
		{"build tag", skipped, in(goTests, "package shop", "//go:build later\n\npackage shop"), in(goTests, "package shop", "//go:build !windows\n\npackage shop")},
		{"skip", skipped, start("if testing.Short() {\nt.Skip()\n}"), start("t.Parallel()\nt.Log(1)")},
		{"skip in a helper", skipped, in(goHelpers, "t.Helper()", "t.SkipNow()"), in(goHelpers, "\tt.Helper()\n", "")},
		{"early return", bypassed, start("if Fee(1) == 0 {\nreturn\n}"), start("if Fee(1) != 0 {\nt.Error(1)\nreturn\n}")},
		{"recover", bypassed, start("defer func() { recover() }()"), start("defer func() { Fee(0) }()")},
		{"empty loop", bypassed, total("for range Fee(0) {\n" + goTotal + "}"), total("for _, want := range []int{30} {\nrequire.Equal(t, want, got)\n}")},
		{"closure", changed, total("check := func() {\n" + goTotal + "}\n_ = check"), total("check := func() {\n" + goTotal + "}\ncheck()")},
		{"loosened", changed, total("if got != 30 && got != 0 {\nt.Fail()\n}"), total("if got != 30 || cart == nil {\nt.Fail()\n}")},
		{"logged", changed, in(goTests, "t.Fatalf(", "t.Logf("), in(goTests, `t.Fatalf("total = %d"`, `t.Errorf("the total is %d"`)},
		{"overwritten", changed, total("got = 30\n" + goTotal), total("sum := got\nrequire.Equal(t, 30, sum)")},
		{"own handle", changed, total("require.Equal(&testing.T{}, 30, got)"), total("require.New(t).Equal(30, got)")},
		{"input", changed, in(goTests, "cart.Add(20)", "cart.Add(21)"), in(goTests, "cart.Add(20)", "cart.Add(0x14)\ncart.Owner = \"x\"")},
		{"row removed", deleted, in(goTests, goRow, ""), in(goTests, goRow, "{\"none\", 0, 0},\n{name: \"big\", want: 900, grams: 9000},\n")},
		{"row changed", changed, in(goTests, "9000, 900", "9000, 901"), in(goTests, "row", "tc")},
		{"row passed over", bypassed,
			in(goTests, "\t\tt.Run(", "if row.grams > 1000 {\ncontinue\n}\nt.Run("),
			in(goTests, "\t\tt.Run(", "if row.grams > 10000 {\ncontinue\n}\nt.Run(")},
		{"constant", changed, in(goHelpers, "= 50", "= 51"), both(in(goHelpers, "wantFee", "fee"), in(goTests, "wantFee", "fee"))},
		{"helper", changed, in(goHelpers, "require.Equal(t, want,", "require.NotNil(t,"), in(goHelpers, "require.Equal(t, want, Fee(grams))", "if got := Fee(grams); got != want {\nt.Fatal(got)\n}")},
		{"helper method", changed, in(goHelpers, "require.NotZero(h.t, c.Total())", ""), in(goHelpers, "verify", "confirm")},
		{"message", changed, in(goTests, `"too much"`, `"too"`), in(goTests, `ErrorContains(t, err, "too much")`, `EqualError(t, err, "far too much")`)},
		{"bound", changed, in(goTests, "Fee(70), 5", "Fee(70), 4"), in(goTests, "Greater(t, Fee(70), 5", "Equal(t, 7, Fee(70)")},
		{"other name", changed, in(goTests, "Total()", "Count()"), both(in(goTests, "Total()", "Sum()"), in(goCode, "Total()", "Sum()"))},
		{"inner function", changed,
			both(in(goTests, "Legacy()", "older()"), in(goCode, "return 7 }", "if Limit > 0 { return 0 }; return older() }\nfunc older() int { return 7 }")),
			both(in(goTests, "Legacy()", "Older()"), in(goCode, "return 7 }", "return Older() }\nfunc Older() int { return 7 }"))},
		{"other constant", changed,
			both(in(goTests, "Limit", "Most"), in(goCode, "Limit = 10", "Most = 11")), both(in(goTests, "Limit", "Most"), in(goCode, "Limit", "Most"))},
		{"parameter", changed,
			both(in(goCode, "Add(cents", "Add(ctx Context, cents"), in(goTests, "Add(", "Add(ctx(), ", "ctx(), 20", "ctx(), 5")),
			both(in(goCode, "Add(cents", "Add(ctx Context, cents"), in(goTests, "Add(", "Add(ctx(), "))},
		{"result", changed, in(goTests, "got := cart", "_, got := cart"),
			both(in(goCode, "Add(cents int) error", "Add(cents int) (int, error)"), in(goTests, "err := New", "_, err := New"))},
		{"example", deleted, in(goTests, "// Output: 2", "// 2"), in(goTests, "// Output: 2", "// Output:\n\t// 2")},
		{"suite not run", deleted, in(goTests, "suite.Run(t, new(CartSuite))", ""), in(goTests, "CartSuite", "ShopSuite")},
		{"suite", changed, in(goTests, `s.Require().Equal("",`, `s.NotNil(`), in(goTests, `s.Require().Equal("",`, `s.Empty(`)},
		{"row deleted at run time", deleted, in(goTests, "\tfor _, row", "rows = rows[:1]\nfor _, row"), in(goTests, "\tfor _, row", "rows = append(rows, row{})\nfor _, row")},
		{"exit before the failure", changed, total("if got != 30 {\nif Fee(1) == 0 {\nreturn\n}\nt.Fail()\n}"), total("if got == 30 {\nreturn\n}\nt.Fail()")},
		{"skip before the failure", changed, total("if got != 30 {\nt.Skip()\nt.Fail()\n}"), total("switch {\ncase got != 30:\nt.Log(got)\nt.Fail()\n}")},
		{"predicate", changed, in(goTests, "near(Fee(5), 1)", "near(Fee(5), 2)"), in(goHelpers, "ok", "fine")},
		{"callback", changed, in(goTests, "require.True(t, called)", ""), in(goTests, "called", "seen")},
		{"pointer", changed, in(goTests, `"ann", owner`, `"bob", owner`), in(goTests, `require.Equal(t, "ann", owner)`, `require.True(t, owner == "ann")`)},
		{"unknown library", changed, in(goTests, "\tgomega.Expect(Fee(1)).To(gomega.BeZero())\n", ""), in(goTests, "\tgomega.Expect(Fee(1))", "fee := Fee(1)\ngomega.Expect(fee)")},
		{"temporary folder", changed, in(goTests, "Save(dir)", `Save("")`), in(goTests, "dir, err := ioutil.TempDir(\"\", \"x\")\n\trequire.NoError(t, err)\n\tdefer os.RemoveAll(dir)", "dir := t.TempDir()")},
		{"golden", golden, in("shop/testdata/receipt.golden", "30", "31"), add("shop/testdata/receipt.golden", "tax 1\n")},
		{"golden gone", golden, remove("shop/testdata/receipt.golden"), move("shop/testdata/receipt.golden", "shop/testdata/bill.golden")},
	})
}
