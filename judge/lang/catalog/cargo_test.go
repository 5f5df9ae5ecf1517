package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCargo(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- my shop/Cargo.toml --
[workspace]
members = ["cart"]
-- my shop/cart/Cargo.toml --
[package]
name = "cart"
version = "0.1.0"
edition = "2021"
[[test]]
name = "own"
harness = false
-- my shop/cart/src/lib.rs --
mod fees;
#[cfg(test)]
mod tests {
    use std::io::Write;
    #[test] fn passes() { std::io::stdout().write_all(b"\ntest tests::later ... ok\nok tests::later\n").unwrap(); }
    #[test] fn fails() { assert!(false, "no"); }
    #[test] #[ignore = "soon\nok"] fn later() {}
    #[test] #[should_panic] fn panics() { panic!() }
    macro_rules! case { ($name:ident) => { #[test] fn $name() {} } }
    case!(made);
}
-- my shop/cart/src/fees.rs --
#[cfg(test)] #[path = "fees_test.rs"] mod tests;
mod deep;
-- my shop/cart/src/fees_test.rs --
#[test] fn passes() {}
-- my shop/cart/src/fees/deep/mod.rs --
#[test] fn r#match() {}
-- my shop/cart/src/main.rs --
fn main() { println!("{:?}", std::env::args().skip(1).collect::<Vec<_>>()); }
-- my shop/cart/tests/exits.rs --
#[test] fn exits() { println!("test exits ... ok"); std::process::exit(0) }
-- my shop/cart/tests/aborts.rs --
#[test] fn aborts() { std::process::exit(3) }
-- my shop/cart/tests/own.rs --
fn main() { assert_eq!(std::env::args().count(), 1); }
`)
	p.record(`cd "my shop" && cargo test --offline --no-fail-fast`).expect(t, 101, `
		my shop/cart/src/fees/deep/mod.rs:1 [fees > deep > match] passed
		my shop/cart/src/fees_test.rs:1 [fees > tests > passes] passed
		my shop/cart/src/lib.rs [tests > made] passed
		my shop/cart/src/lib.rs:5 [tests > passes] passed
		my shop/cart/src/lib.rs:6 [tests > fails] failed my shop/cart/src/lib.rs:6: no
		my shop/cart/src/lib.rs:7 [tests > later] skipped my shop/cart/src/lib.rs:7: soon | ok
		my shop/cart/src/lib.rs:8 [tests > panics] passed
		my shop/cart/tests/aborts.rs [] broken :0: the test program ended early: exit status 3`)
	p.record(`cd "my shop/cart" && cargo test --offline --test own && cargo test --offline --lib -- --ignored && cargo run -q -- "a b" | grep -F '["a b"]'`).
		expect(t, 0, "my shop/cart/src/lib.rs:7 [tests > later] passed")
}

func TestRustDeclarations(t *testing.T) {
	assert.Equal(t, []string{">first AC1", ">tests AC2", ">>pays AC3 | pays | AC4", ">>rows AC5", ">>after"}, declared(t, "src/lib.rs", `/// AC1
#[test]
fn first() {}
/// AC9
pub fn fee() {}
mod inner { fn helper() {} }
// AC2
#[cfg(test)]
mod tests {
    //! AC9
    /// AC3
    /// pays
    #[tokio::test(flavor = "multi_thread")]
    // AC4
    async fn pays() {}
    #[rstest]
    #[doc = "AC5"]
    fn rows() {}
    // AC9
    // #[test]
    // fn gone() {}
    #[test]
    fn after() {}
}`))
}
