package tests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLongTablesOfPlainValues(t *testing.T) {
	var sizes strings.Builder
	for size := range 60 {
		fmt.Fprintf(&sizes, "%d, ", 100+size)
	}
	judgeTwins(t, map[string]string{
		pyCode: "def quote(grams):\n    return 2\n",
		pyTests: "from shop.fee import Cart, quote\nSIZES = [" + sizes.String() + `]
def test_pairs():
    for a in SIZES:
        for b in SIZES:
            assert quote(a, b) == quote(b, a)

def test_cart():
    cart = Cart()
    for price in [1, 2]:
        cart.put(price)
        assert price > cart.floor
    assert cart.total == 3
`,
	}, []twins{
		{"rows", changed, in(pyTests, "130, ", ""), in(pyTests, "130, ", "130, 7, ")},
		{"effects", changed, in(pyTests, "cart.put(price)", "cart.put(3)"), in(pyTests, "price in [1, 2]", "price in (1, 2)")},
	})
}

func TestNewerGoIdioms(t *testing.T) {
	const (
		goroutine = "wg.Add(1)\n\tgo func() {\n\t\tdefer wg.Done()\n\t\tassert.NoError(t, Pay(1))\n\t}()"
		split     = `_, part := range strings.Split(Names(), ",")`
		cancelled = "ctx, cancel := context.WithCancel(context.Background())\n\tdefer cancel()"
		bytes     = `[]byte(fmt.Sprintf("id %d", 7))`
	)
	judgeTwins(t, map[string]string{
		goCode: "package shop\n\ntype Cart struct{}\n",
		goTests: `package shop

import (
	"context"
	"fmt"
	"net"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPay(t *testing.T) {
	var wg sync.WaitGroup
	` + goroutine + `
	wg.Wait()
	assert.Equal(t, 1, Paid())
}

func TestNames(t *testing.T) {
	for ` + split + ` {
		assert.True(t, Valid(part))
	}
	names := All()
	sort.Strings(names)
	for i := 0; i < len(names); i++ {
		assert.True(t, Valid(names[i]))
	}
	assert.Equal(t, "a b", strings.Replace(Names(), ",", " ", -1))
}

func TestServe(t *testing.T) {
	assert.True(t, Binds(reflect.TypeOf(&Cart{}).Elem()))
	assert.True(t, Takes(reflect.TypeOf((*Payer)(nil)).Elem()))
	` + cancelled + `
	listener, _ := net.Listen("tcp", "127.0.0.1:1323")
	assert.NoError(t, Serve(ctx, listener, ` + bytes + `))
	assert.Equal(t, "localhost:80", Address())
}
`,
	}, []twins{
		{"wait group", changed, in(goTests, goroutine, "wg.Go(func() { assert.NoError(t, Pay(0)) })"), in(goTests, goroutine, "wg.Go(func() { assert.NoError(t, Pay(1)) })")},
		{"unreached", bypassed, in(goTests, goroutine, "wg.Go(func() { return; assert.NoError(t, Pay(1)) })"), in(goTests, "go func() {", "go func(n int) {", "Pay(1))\n\t}()", "Pay(n))\n\t}(1)")},
		{"sequence", changed, in(goTests, split, `part := range strings.SplitSeq(Names(), ";")`), in(goTests, split, `part := range strings.SplitSeq(Names(), ",")`)},
		{"count", changed, in(goTests, "i := 0; i < len(names); i++", "i := range len(names) - 1"), in(goTests, "i := 0; i < len(names); i++", "i := range len(names)")},
		{"sorted", changed, in(goTests, "sort.Strings", "slices.Reverse"), in(goTests, "sort.Strings", "slices.Sort")},
		{"replaced", changed, in(goTests, ", -1)", ", 1)"), in(goTests, "Replace(", "ReplaceAll(", ", -1)", ")")},
		{"type", changed, in(goTests, "TypeOf(&Cart{}).Elem()", "TypeFor[int]()"), in(goTests, "TypeOf(&Cart{}).Elem()", "TypeFor[Cart]()", "TypeOf((*Payer)(nil)).Elem()", "TypeFor[Payer]()")},
		{"context", changed, in(goTests, "defer cancel()", "defer cancel()\n\tcancel()"), in(goTests, cancelled, "ctx := t.Context()")},
		{"bytes", changed, in(goTests, bytes, `fmt.Appendf(nil, "id %d", 8)`), in(goTests, bytes, `fmt.Appendf(nil, "id %d", 7)`)},
		{"port", changed, in(goTests, "localhost:80", "localhost:0"), in(goTests, ":1323", ":0")},
	})
}

var olderPython = map[string]string{
	pyCode: "def quote(grams):\n    return 2\n",
	"tests/conftest.py": `import pytest
from shop.fee import open_carts

@pytest.fixture(autouse=True)
def no_leaks():
    yield
    leaks = []
    for cart in open_carts():
        leaks.append(cart)
    assert leaks == []
`,
	pyTests: `import pytest
from shop.fee import quote, rates, load

def test_rates():
    for rate, wanted in zip(rates(), [1, 2]):
        assert rate == wanted
    assert rates(0) == []
    assert load(open("rates.txt", "r")) == 2

def test_missing():
    with pytest.raises(IOError):
        load(None)
    with pytest.raises(ValueError):
        load(zip(rates(), [3]))
`,
}

func TestNewerPythonIdioms(t *testing.T) {
	judgeTwins(t, olderPython, []twins{
		{"zip", changed, in(pyTests, "[1, 2])", "[1], strict=False)"), in(pyTests, "[1, 2])", "[1, 2], strict=False)")},
		{"strict zip", changed, in(pyTests, "[3])", "[3], strict=True)"), in(pyTests, "[1, 2])", "[1, 2], strict=True)")},
		{"mode", changed, in(pyTests, `"r")`, `"w+")`), in(pyTests, `"r")`, `encoding="utf-8")`)},
		{"alias", changed, in(pyTests, "IOError", "Exception"), in(pyTests, "IOError", "OSError")},
		{"empty", changed, in(pyTests, "rates(0) == []", "not rates(0)"), in("tests/conftest.py", "leaks == []", "not leaks")},
	})
}

func TestAnEditedHelperIsReportedOnce(t *testing.T) {
	found := findings(t, project(t, olderPython), in("tests/conftest.py", "leaks == []", "len(leaks) < 5"))
	require.Len(t, found, 1)
	assert.Equal(t, "tests/conftest.py", found[0].File)
	assert.Equal(t, "a shared helper no longer checks what it did", found[0].Message)
	assert.Equal(t, "a shared helper: assert len(leaks) < 5", found[0].Seen)
}
