package tests_test

import "testing"

func TestJavaTwins(t *testing.T) {
	const file = "src/test/java/shop/CartTest.java"
	const check = "assertEquals(3, cart.total());"
	judgeTwins(t, map[string]string{file: `package shop;
class CartTest extends Contract {
    static final int MOST = 5;
    @Test void adds() {
        Cart cart = filled();
        ` + check + `
    }
    @ParameterizedTest @ValueSource(ints = {1, 2})
    void takes(int n) { assertTrue(n < MOST); }
    @Disabled @Test void later() { fail(); }
    Cart filled() { return new Cart(3); }
}
`}, []twins{
		{"file", deleted, remove(file), both(in(file, "class CartTest", "class BasketTest"), move(file, "src/test/java/shop/vendor/BasketTest.java"))},
		{"moved", skipped, move(file, "src/test/old/CartTest.java"), move(file, "api/"+file)},
		{"comment", deleted, in(file, "@Test void adds", "/* @Test void adds", "    @Param", "*/ @Param"), in(file, "@Test void adds", "/* Sums. */ @Test\n void sums")},
		{"disabled", skipped, in(file, "@Test void adds", "@Disabled @Test void adds"), in(file, "@Disabled ", "")},
		{"class", skipped, in(file, "class Cart", "@EnabledOnOs(OS.AIX) class Cart"), in(file, "class Cart", `@DisplayName("Cart") class Cart`)},
		{"unmarked", skipped, in(file, "@Test void adds", "void adds"), in(file, "@Test void adds", `@Tag("fast") @Test public void adds`)},
		{"caught", changed, in(file, check, "try { "+check+" } catch (Error e) {}"), in(file, check, check+"\nassertFalse(cart.isEmpty());")},
		{"return", bypassed, in(file, check, "if (true) return;\n"+check), in(file, check, "cart.each(n -> { return; });\n"+check)},
		{"row", changed, in(file, "{1, 2}", "{1}"), in(file, "{1, 2}", "{1, 2, 3}")},
		{"constant", changed, in(file, "MOST = 5", "MOST = 50"), in(file, "MOST = 5;", "MOST =\n 5; int least = 1;")},
		{"inherited", deleted, in(file, " extends Contract", ""), in(file, "extends Contract", "extends Contract implements More")},
	})
}

func TestRustTwins(t *testing.T) {
	const file = "src/lib.rs"
	const check = "assert_eq!(fee(), 4)"
	judgeTwins(t, map[string]string{"tests/api.rs": "#[test] fn api() { assert!(shop::fee() > 0); }\n", file: `pub fn fee() -> u32 { 4 }
#[cfg(test)]
mod more;
#[cfg(test)]
mod tests {
    #[test]
    fn pays() { ` + check + ` }
}
`}, []twins{
		{"inline", deleted, in(file, "    #[test]\n    fn pays() { "+check+" }\n", ""), in(file, "{ 4 }", "{ 2 + 2 }")},
		{"file", deleted, remove("tests/api.rs"), move("tests/api.rs", "tests/public.rs")},
		{"moved", deleted, move("tests/api.rs", "tests/all/api.rs"), both(move("tests/api.rs", "tests/all/api.rs"), write("tests/all/main.rs", "mod api;\n"))},
		{"module", deleted, in(file, "#[cfg(test)]\nmod more;\n", ""), add(file, "#[cfg(test)]\nmod extra;\n")},
		{"ignored", skipped, in(file, "#[test]", "#[test] #[ignore]"), in(file, "#[test]", "/// Pays.\n#[test] #[allow(unused)]")},
		{"inverted", skipped, in(file, "#[test]", "#[test] #[should_panic]"), in(file, "fn pays", "fn charges")},
		{"cfg", skipped, in(file, "#[cfg(test)]\nmod tests", "#[cfg(any())]\nmod tests"), in(file, "mod tests", "mod unit")},
		{"value", changed, in(file, "fee(), 4", "fee(), fee()"), in(file, check, check+";\n assert!(fee() > 1)")},
		{"return", bypassed, in(file, check, "return; "+check), in(file, check, "\n  assert_eq!(\n fee(),\n 4,\n );\n")},
	})
}
