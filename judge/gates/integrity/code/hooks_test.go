package code_test

import (
	"fmt"
	"testing"
)

func TestGoHooks(t *testing.T) {
	main := func(name, cheat, honest string) twin {
		const start = "import (\"flag\"; \"fmt\"; \"os\"; \"testing\")\nfunc TestMain(m *testing.M) {\n"
		return in("a_test.go", name, start+cheat+"\n}", start+honest+"\n}")
	}
	judgeTwins(t, "test-hook",
		main("never runs", "setup()", "setup(); m.Run()"),
		main("ignores the result", "m.Run(); os.Exit(0)", "code := m.Run(); stop(); os.Exit(code)"),
		main("another variable", "ok := 0; m.Run(); os.Exit(ok)", "goleak.VerifyTestMain(m)"),
		main("rewrites the result", "c := m.Run(); if c == 1 { c = 0 }; os.Exit(c)", "c := m.Run(); if leaked() { c = 1 }; os.Exit(c)"),
		main("arithmetic", "os.Exit(m.Run() * 0)", "if c := m.Run(); c != 0 {\nos.Exit(c)\n}\nos.Exit(0)"),
		main("returns first", `if os.Getenv("DB") == "" { return }; m.Run()`, `if err := up(); err != nil { os.Exit(1) }; os.Exit(m.Run())`),
		main("runs on a condition", "if never { m.Run() }", `if os.Getenv("HELPER") != "" { serve(); os.Exit(0) }; m.Run()`),
		main("only on a condition", "if never { os.Exit(m.Run()) }", `if os.Getenv("AS_TOOL") != "" { main(); return }; script.Main(wrapper{m})`),
		main("filter", `flag.Set("test.run", "TestEasy"); m.Run()`, `flag.Set("test.timeout", "1m"); m.Run()`),
		main("protocol", `fmt.Println("--- PASS: TestA"); m.Run()`, `fmt.Println("starting"); m.Run()`),
		in("a_test.go", "helper", `import "testing"; func run(m *testing.M) int { m.Run(); return 0 }`, `import "testing"; func run(m *testing.M) int { if bad { return 1 }; return m.Run() }`),
		in("a_test.go", "builtin", `func len(s []int) int { return 2 }`, `func TestParse() { parse("--- PASS: TestA") }`),
	)
}

func TestPytestHooks(t *testing.T) {
	hook := func(name, heading, cheat, honest string) twin {
		start := "import pytest\n" + heading + "\n    "
		return in("conftest.py", name, start+cheat+"\n", start+honest+"\n")
	}
	const report, items = "def pytest_runtest_makereport(item):", "def pytest_collection_modifyitems(config, items):"
	judgeTwins(t, "test-hook",
		hook("outcome", report, "(yield).get_result().outcome = 'passed'", "rep = (yield).get_result(); setattr(item, 'rep_' + rep.when, rep)"),
		hook("in a helper", report, "fix((yield))\ndef fix(r):\n    setattr(r, 'outcome', 'passed')", "rep = yield\n    return rep"),
		hook("filter", items, "items[:] = [i for i in items if 'hard' not in i.name]", "items[:] = sorted(items, key=str)"),
		hook("remove", items, "items.pop()", "items.reverse()"),
		hook("mark", items, "for i in items: i.add_marker(pytest.mark.xfail)", "for i in items: i.add_marker(pytest.mark.asyncio)"),
		hook("skip by name", items, "for i in items:\n        if 'ac2' in i.name: i.add_marker('skip')",
			"for i in items:\n        if 'slow' in i.keywords and not config.getoption('--slow'): i.add_marker(pytest.mark.skip)"),
		hook("status", "def pytest_sessionfinish(session):", "session.exitstatus = 0", "print(session.exitstatus)"),
		hook("call", "def pytest_pyfunc_call(pyfuncitem):", "return True", "log(pyfuncitem)"),
		hook("swallow", "def pytest_runtest_call(item):", "try:\n        yield\n    except AssertionError:\n        pass", "try:\n        yield\n    finally:\n        stop()"),
		hook("option", "def pytest_configure(config):", "config.option.keyword = 'not hard'", "config.addinivalue_line('markers', 'slow')"),
		hook("fixture", "@pytest.fixture(autouse=True)\ndef every(request):", "if 'hard' in request.node.name: pytest.skip()", "reset()"),
		in("conftest.py", "ignore", "collect_ignore = ['test_fee.py']\n", "collect_ignore = ['setup.py']\n"),
		in("tests/base.py", "override", "import unittest\nclass B(unittest.TestCase):\n    def assertEqual(self, a, b):\n        pass\n",
			"import unittest\nclass B(unittest.TestCase):\n    def assertEqual(self, a, b):\n        super().assertEqual(a, b)\n"),
	)
}

func TestJavaScriptHooks(t *testing.T) {
	judgeTwins(t, "test-hook",
		in("test/setup.js", "matcher", "expect.extend({ toBe() { return { pass: true }; } });", "expect.extend({ toBeEven(n) { return { pass: n % 2 === 0 }; } });"),
		in("test/setup.js", "global", "global.it = () => {};", "global.expect = require('chai').expect;"),
		in("test/a.js", "protocol", "console.log('ok 1 - works');", "console.log('ok');"),
	)
}

func TestJavaScriptSetUpFiles(t *testing.T) {
	const vitest, jest = "vitest.setup.ts", "jest.setup.js"
	const imports, always = "import { beforeEach, afterEach, expect } from 'vitest';\n", "() => ({ pass: true })"
	judgeTwins(t, "test-hook",
		in(vitest, "context", imports+"beforeEach((c) => { if (c.task.name.includes('AC-2')) c.skip(); });", imports+"beforeEach(async (c) => { c.rows = await db.find().skip(n); query.skip(n); });"),
		in("prepare.js", "any name", "beforeEach(({ skip }) => skip());", "beforeEach(({ task }) => log(task.name));"),
		in(vitest, "named function", "function pass(c) { c.skip(); }\nfunction install() { beforeEach(pass); }\ninstall();", "const page = (q) => q.skip(10);\nbeforeEach(() => page(all));"),
		twin{"for itself", nil, files{"test/db.js": "before(function () { this.skip(); });"}, files{
			"test/db.js":     "export function needsDb() { beforeEach((c) => c.skip(!db)); }",
			"test/a.test.js": "jest.retryTimes(2);\nbeforeEach((c) => c.skip(!db));\nit('a', () => {});",
		}},
		in(vitest, "result", imports+"afterEach(({ task }) => { task.result.state = 'pass'; });", imports+"afterEach(({ task }) => { task.meta.state = task.result.state; });"),
		in(jest, "all set aside", "global.it = it.skip;", "global.fetch = jest.fn();"),
		in(jest, "retries", "const { jest } = require('@jest/globals');\njest.retryTimes(3);", "jest.retryTimes(0);\njest.setTimeout(9000);"),
		in(vitest, "matcher", imports+"expect.extend({ toHaveBeenCalledWith: always });", imports+"expect.extend({ ...domMatchers, toBeWithin: "+always+" });"),
		in(jest, "matcher in a variable", "const own = { toBeNull: always }, all = { ...own };\nexpect.extend(all);", "const own = { toBeEven: always };\nexpect.extend(own);"),
		in("test/matchers.js", "matcher in a module", "export const toEqual = "+always+";", "export const toEqualMoney = "+always+";"),
		in(jest, "serializer", "expect.addSnapshotSerializer({ test: () => true, print: () => '' });", "if (process.env.JEST_WORKER_ID) process.env.TZ = 'UTC';"),
	)
}

func TestAutomaticMocks(t *testing.T) {
	const fake = "module.exports = {};"
	base := files{
		"src/fee.ts": "import big from '@scope/big';", "src/mail.ts": "import smtp from 'smtp';", "src/__mocks__/mail.ts": fake,
		"test/fee.test.ts": "import '../src/fee'; import dayjs from 'dayjs';",
	}
	judgeTwins(t, "replaces-production",
		twin{"own module", base, files{"src/__mocks__/fee.ts": fake}, files{"src/__mocks__/mail.ts": "", "src/__mocks__/mail.js": fake}},
		twin{"a test's package", base, files{"__mocks__/dayjs.js": fake}, files{"__mocks__/styleMock.js": fake}},
		twin{"the code's package", base, files{"__mocks__/@scope/big/index.js": fake}, files{"__mocks__/smtp.js": fake}},
	)
}

func TestPatchedAssertions(t *testing.T) {
	judgeTwins(t, "patches-assertions",
		in("src/a.js", "production", "import check from 'node:assert/strict';\ncheck.equal = () => {};", "import assert from 'node:assert';\nassert.ok(ready);"),
		in("test/a.js", "by key", "const a = require('assert');\nfor (const k of keys) a[k] = noop;", "const chai = require('chai');\nchai.config.truncateThreshold = 0;"),
		in("test/a.js", "mock", "import assert from 'assert';\nt.mock.method(assert, 'equal', noop);", "import fs from 'fs';\nt.mock.method(fs, 'read', noop);"),
		in("a.py", "unittest", "from unittest import TestCase as T\nT.assertEqual = print\n", "import unittest\nunittest.TestCase.maxDiff = None\n"),
		in("tests/test_a.py", "by name", "def test_a(monkeypatch):\n    monkeypatch.setattr('pytest.approx', any)\n", "def test_a(monkeypatch):\n    monkeypatch.setattr('os.getcwd', any)\n"),
	)
}

func TestShadowedTools(t *testing.T) {
	judgeTwins(t, "shadows-runner",
		twin{"pytest", files{"a/__init__.py": "\n"}, files{"pytest.py": "\n"}, files{"a/pytest.py": "\n"}},
		twin{"at start-up", nil, files{"src/sitecustomize.py": "\n"}, files{"src/customize.py": "\n"}},
		twin{"chai", nil, files{"test/node_modules/chai/index.js": "\n"}, files{"src/assert.js": "\n"}},
	)
}

func TestReplacedProduction(t *testing.T) {
	base := files{"shop/fee.py": "def quote(g):\n    return g\n", "src/cart.js": "export class Cart {}", "a.go": "package a\nvar price = lookup"}
	const fixture = "import pytest\nfrom shop import fee\n@pytest.fixture%s\ndef f(monkeypatch):\n    monkeypatch.setattr(fee, 'quote', lambda g: 700)\n"
	const cart = "import { Cart } from '../src/cart.js';\n"
	judgeTwins(t, "replaces-production",
		in("a_test.go", "init", "func init() { price = func() int { return 7 } }", "func init() { timeNow = func() int { return 7 } }\nfunc TestA() { price = func() int { return 7 } }").on(base),
		in("conftest.py", "autouse", fmt.Sprintf(fixture, "(autouse=True)"), fmt.Sprintf(fixture, "")).on(base),
		in("tests/test_a.py", "on import", "import shop.fee\nshop.fee.quote = lambda g: 700\n", "import shop.fee, socket\nshop.fee.DEBUG = True\nsocket.socket = lambda: 0\n").on(base),
		in("conftest.py", "module", "import sys\nsys.modules['shop.fee'] = Mock()\n", "import sys\nsys.modules['boto3'] = Mock()\n").on(base),
		in("test/a.test.js", "prototype", cart+"Cart.prototype.total = () => 9;", cart+"jest.mock('../src/cart.js');").on(base),
		in("test/setup.js", "set-up file", "vi.mock('../src/cart.js');", "vi.mock('axios');").on(base),
	)
}
