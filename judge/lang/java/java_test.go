package java_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang/catalog"
)

type files = contracttest.Files

// extract puts a bare file name where Maven would have it, and a bare class in package shop.
func extract(given files, kinds ...contract.Kind) contract.Facts {
	commit := files{}
	for name, content := range given {
		if path.Ext(name) == ".java" && !strings.Contains(content, "package ") {
			content = "package shop; " + content
		}
		switch {
		case strings.Contains(name, "/") || name == "pom.xml":
		case path.Ext(name) == ".java":
			name = "src/main/java/shop/" + name
		default:
			name = "src/main/resources/" + name
		}
		commit[name] = content
	}
	return catalog.Facts(catalog.NewParser(), commit, kinds...)
}

type example struct {
	files files
	want  []string
}

// check shows an incidental code in brackets, and a gap as a question mark with what it knows.
func check(t *testing.T, kind contract.Kind, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			facts := extract(e.files, kind)
			var got []string
			for _, route := range facts.Routes {
				got = append(got, route.Method+" "+route.Path)
			}
			for _, code := range facts.ErrorCodes {
				text := code.Name + "=" + code.Value
				if code.Incidental {
					text = "(" + text + ")"
				}
				got = append(got, text)
			}
			for _, gap := range facts.Gaps {
				assert.Equal(t, kind, gap.Kind)
				got = append(got, strings.TrimSuffix("?"+gap.Method+gap.Prefix+"…"+gap.Suffix, "…"))
			}
			assert.ElementsMatch(t, e.want, got)
		})
	}
}

func TestPlacesAndKinds(t *testing.T) {
	commit := files{
		"Orders.java": "\ufeffpackage shop;\r\n@RestController\r\nclass Orders {\r\n  static final int ERR_GONE = 41001;\r\n  @GetMapping(\"/orders\")\r\n  void list() {}\r\n}\r\n",
	}
	const file = "src/main/java/shop/Orders.java"
	assert.Equal(t, contract.Facts{Routes: []contract.Route{{Method: "GET", Path: "/orders", Place: contract.Place{File: file, Line: 5}}}},
		extract(commit, contract.Routes))
	assert.Equal(t, contract.Facts{ErrorCodes: []contract.ErrorCode{{Name: "ERR_GONE", Value: "41001", Place: contract.Place{File: file, Line: 4}}}},
		extract(commit, contract.ErrorCodes))
}

func TestModelsAreGaps(t *testing.T) {
	check(t, contract.Tables, map[string]example{
		"JPA, once": {files{
			"A.java": `import jakarta.persistence.*; @Entity class A {}`,
			"B.java": `import jakarta.persistence.Entity; @Entity class B {}`,
		}, []string{"?"}},
		"MyBatis":              {files{"A.java": `import org.apache.ibatis.annotations.Mapper; @Mapper interface A {}`}, []string{"?"}},
		"MyBatis in XML":       {files{"A.java": `interface A {}`, "pom.xml": `<artifactId>mybatis-spring-boot-starter</artifactId>`}, []string{"?"}},
		"only an exception":    {files{"A.java": `import jakarta.persistence.EntityNotFoundException; class A {}`}, nil},
		"only a comment":       {files{"A.java": `/* not org.jooq */ class A {}`}, nil},
		"a project of no Java": {files{"pom.xml": `<artifactId>mybatis</artifactId>`}, nil},
	})
}

func TestRunawayInputEnds(t *testing.T) {
	var doubling strings.Builder
	for i := 1; i <= 80; i++ {
		fmt.Fprintf(&doubling, "static final String P%d = P%d + P%[2]d;", i, i-1)
	}
	for name, commit := range map[string]files{
		"doubling":  {"A.java": `@RestController class A { static final String P0 = "/a"; ` + doubling.String() + ` @GetMapping(P80) void a() {} }`},
		"constants": {"A.java": `@RestController class A { static final String P = Q, Q = P; @GetMapping(P) void a() {} }`},
		"settings":  {"A.java": `@RestController class A { @GetMapping("${a}") void a() {} }`, "application.properties": "a=${a}${a}"},
		"classes":   {"A.java": `@RestController @X class A extends B { @GetMapping(P) void a() {} } class B extends A {} @X @interface X {}`},
		"nesting":   {"A.java": `@RestController class A { int a = ` + strings.Repeat("(", 6000) + "1" + strings.Repeat(")", 6000) + `; }`},
		"size":      {"A.java": strings.Repeat(" ", 5<<20)},
	} {
		facts := extract(commit, contract.Routes)
		assert.Empty(t, facts.Routes, name)
		require.NotEmpty(t, facts.Gaps, name)
	}
}

func BenchmarkExtract(b *testing.B) {
	for _, size := range []int{100, 1000} {
		commit := files{}
		for i := range size {
			commit[fmt.Sprintf("C%d.java", i)] = fmt.Sprintf(`@RestController @RequestMapping(C%d.ROOT) class C%d {
				static final String ROOT = "/c%[2]d"; @GetMapping("/{id}") void get() { throw new BizException(40401); } }`, (i+1)%size, i)
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				require.Len(b, extract(commit, contract.Routes, contract.ErrorCodes).Routes, size)
			}
		})
	}
}
