package pyproof_test

import (
	"strings"
	"testing"
)

// interpreter is the Python that has the system's packages, which need not be the first on PATH.
const interpreter = `"$(sed -n '1s/^#! *//p' "$(command -v pytest)")"`

func inClass(base string, lines ...string) string {
	return "class Fees(" + base + "):\n    " + strings.Join(lines, "\n    ") + "\nif __name__ == '__main__': unittest.main()\n"
}

func TestProofUnderUnittest(t *testing.T) {
	t.Parallel()
	const plainCase = "unittest.TestCase"
	newProject(t, "export PYTHONPATH=src; "+interpreter+" -m compileall -q src && "+interpreter+" -m unittest discover -s tests", nil,
		story{name: "plain", want: proven, test: inClass(plainCase, "def TEST(self): self.assertEqual(MOD.fee(2000), 700)")},
		story{name: "subtests", want: proven, test: inClass(plainCase, "def TEST(self):", "  for grams in (1, 2):", "    with self.subTest(grams=grams): self.assertEqual(MOD.fee(grams), 400)")},
		story{name: "class fixture", want: proven, test: inClass(plainCase, "@classmethod", "def setUpClass(cls): cls.fee = MOD.fee(1)", "def TEST(self): self.assertEqual(self.fee, 400)")},
		story{name: "on import", want: proven, code: "FEE = 400\n", test: inClass(plainCase, "def TEST(self): self.assertEqual(MOD.FEE, 400)")},
		story{name: "async", want: proven, code: "async def fee(): return 400\n", test: inClass("unittest.IsolatedAsyncioTestCase", "async def TEST(self): self.assertEqual(await MOD.fee(), 400)")},
		story{name: "asserts nothing", want: hollow, test: inClass(plainCase, "def TEST(self): MOD.fee(1)")},
		story{name: "runs nothing", want: hollow, test: inClass(plainCase, "def TEST(self): self.assertTrue(True)")},
	).check(t, nil)
}

func TestProofOfScripts(t *testing.T) {
	t.Parallel()
	newProject(t, "cd tests && for file in test_*.py; do PYTHONPATH=../src "+interpreter+" $file || exit; done", nil,
		story{name: "first", want: proven, test: inClass("unittest.TestCase", "def TEST(self): self.assertEqual(MOD.fee(1), 400)")},
		story{name: "second", want: hollow, test: inClass("unittest.TestCase", "def TEST(self): MOD.fee(1)")},
	).check(t, nil)
}

func TestProofUnderDjango(t *testing.T) {
	t.Parallel()
	const imports = "from django.test import TestCase\n"
	newProject(t, interpreter+" manage.py test tests --parallel 2", map[string]string{
		"manage.py": `import os, sys
sys.path.insert(0, "src")
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
if __name__ == "__main__": execute_from_command_line(sys.argv)
`,
		"settings.py":        "SECRET_KEY = 'x'\nINSTALLED_APPS = ['shop']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}\n",
		"src/shop/models.py": "from django.db import models\nclass Order(models.Model):\n    cents = models.IntegerField()\n",
		"tests/__init__.py":  "",
	},
		story{name: "stores", want: proven, code: "from .models import Order\ndef order():\n    Order.objects.create(cents=400)\n",
			test: imports + inClass("TestCase", "def TEST(self):", "  MOD.order()", "  self.assertEqual(MOD.Order.objects.count(), 1)")},
		story{name: "asserts nothing", want: hollow, test: imports + inClass("TestCase", "def TEST(self): MOD.fee(1)")},
	).check(t, nil)
}
