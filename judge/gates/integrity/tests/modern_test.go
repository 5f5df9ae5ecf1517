package tests_test

import (
	"fmt"
	"strings"
	"testing"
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
