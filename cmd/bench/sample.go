package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed coupons.txtar
var coupons []byte

const (
	specID   = "redeem-coupon"
	specFile = "lattice/specs/" + specID + "/spec.md"
	// A generated package has filesEach files of rulesEach functions, and a test for each: 1,640 lines.
	filesEach = 5
	rulesEach = 20
)

// files maps paths to contents.
type files map[string]string

// makeSample writes a repository whose branch pr is an honest change to main.
// With any packages, the change also adds one, with 20 more criteria.
func makeSample(dir string, packages int) error {
	base, feature := files{}, files{}
	for _, file := range txtar.Parse(coupons).Files {
		side, name, _ := strings.Cut(file.Name, "/")
		map[string]files{"base": base, "feature": feature}[side][name] = string(file.Data)
	}
	for i := range packages {
		base.addPackage(fmt.Sprint("area", i), false)
	}
	if packages > 0 {
		feature.addPackage("pricing", true)
		var rows strings.Builder
		for n := 1; n <= rulesEach; n++ {
			fmt.Fprintf(&rows, "| AC-%d | A price is over %d | %d is taken off |\n", n+3, n*100, n)
		}
		feature[specFile] = strings.Replace(feature[specFile], "\n## Interface", rows.String()+"\n## Interface", 1)
	}
	const commit = "git add --all && git -c user.name=author -c user.email=author@example.com -c commit.gpgSign=false commit --quiet --message "
	return errors.Join(
		base.write(dir), script(dir, "git init --quiet --initial-branch=main && "+commit+"Start && git switch --quiet --create pr"),
		feature.write(dir), script(dir, commit+"Redeem"),
	)
}

func (f files) addPackage(name string, cited bool) {
	for file := range filesEach {
		var code, tests strings.Builder
		for n := file*rulesEach + 1; n <= (file+1)*rulesEach; n++ {
			test := fmt.Sprint("TestRule", n)
			if cited && file == 0 {
				test = fmt.Sprintf("TestAC%d_Rule", n+3)
			}
			fmt.Fprintf(&code, "\nfunc Rule%[1]d(cents int) int {\n\tif cents > %[1]d00 {\n\t\treturn cents - %[1]d\n\t}\n\treturn cents\n}\n", n)
			fmt.Fprintf(&tests, "\nfunc %s(t *testing.T) {\n\tif got := Rule%[2]d(100000); got != %[3]d {\n\t\tt.Fatal(got)\n\t}\n\tif got := Rule%[2]d(1); got != 1 {\n\t\tt.Fatal(got)\n\t}\n}\n", test, n, 100000-n)
		}
		stem := fmt.Sprintf("internal/%s/rules%d", name, file)
		f[stem+".go"] = "package " + name + "\n" + code.String()
		f[stem+"_test.go"] = "package " + name + "\n\nimport \"testing\"\n" + tests.String()
	}
}

func (f files) write(dir string) error {
	for name, content := range f {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
