package java

import (
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// library is a framework that holds facts and is not read.
type library struct {
	kind contract.Kind
	name string
	// packages are what a file that uses it imports from.
	packages string
	// markers, when given, are annotations of which a class must have one.
	markers string
}

var libraries = []library{
	{contract.Routes, "JAX-RS resources", "javax.ws.rs jakarta.ws.rs", "Path"},
	{contract.Routes, "Spring's functional routers", "org.springframework.web.reactive.function.server.RouterFunction org.springframework.web.servlet.function.RouterFunction " +
		"org.springframework.web.reactive.function.server.* org.springframework.web.servlet.function.*", ""},
	{contract.Routes, "Micronaut controllers", "io.micronaut.http.annotation", "Controller"},
	{contract.Routes, "Javalin routes", "io.javalin", ""},
	{contract.Routes, "Spark routes", "spark.Spark", ""},
	{contract.Routes, "Vert.x routes", "io.vertx.ext.web.Router", ""},
	{contract.Routes, "Jooby routes", "io.jooby", ""},
	{contract.Routes, "Helidon routes", "io.helidon.webserver", ""},
	{contract.Routes, "Armeria services", "com.linecorp.armeria.server", ""},
	{contract.Routes, "Solon controllers", "org.noear.solon.annotation", "Controller"},
	{contract.Routes, "JFinal routes", "com.jfinal.config", ""},
	{contract.Routes, "Play controllers", "play.mvc", ""},
	{contract.Routes, "Struts actions", "org.apache.struts com.opensymphony.xwork2", ""},
	{contract.Routes, "the JDK's HTTP handlers", "com.sun.net.httpserver", ""},
	{contract.Tables, "JPA entities", "javax.persistence jakarta.persistence", "Entity Table"},
	{contract.Tables, "MyBatis models", "org.apache.ibatis org.mybatis com.baomidou.mybatisplus com.mybatisflex tk.mybatis", ""},
	{contract.Tables, "Spring Data models", "org.springframework.data.relational", ""},
	{contract.Tables, "jOOQ tables", "org.jooq", ""},
	{contract.Tables, "migrations written in Java", "org.flywaydb.core.api.migration", ""},
}

// dependencies provide facts with no Java code, so only the build file shows them.
var dependencies = []struct {
	kind           contract.Kind
	name, artifact string
}{
	{contract.Routes, "the routes of Spring Data REST", "spring-boot-starter-data-rest"},
	{contract.Tables, "Liquibase change logs", "liquibase"},
	{contract.Tables, "MyBatis models", "mybatis"},
}

// reportUnread gives one gap for each such library, at its first use.
func reportUnread(code *project, out *report) {
	places := map[string]contract.Place{}
	for _, l := range libraries {
		if l.kind == out.kind {
			if c := l.firstUser(code, out); c != nil {
				places[l.name] = contract.Place{File: c.file.path, Line: c.line}
			}
		}
	}
	for _, name := range code.source.Paths() {
		if !slices.Contains(buildFiles, path.Base(name)) || lang.Incidental(name) {
			continue
		}
		build := code.buildOf(path.Dir(name))
		for _, d := range dependencies {
			if place, found := build.find(d.artifact); found && d.kind == out.kind && places[d.name].File == "" {
				places[d.name] = place
			}
		}
	}
	for name, place := range places {
		out.gap(contract.Gap{Reason: "Lattice does not read " + name, Place: place})
	}
}

func (l library) firstUser(code *project, out *report) *class {
	packages, markers := strings.Fields(l.packages), strings.Fields(l.markers)
	for _, f := range code.files {
		if f.content != nil && !f.mentions(packages...) {
			continue
		}
		code.parse(f).reportProblem(out)
		imported := slices.Collect(maps.Values(f.imports))
		for _, wildcard := range f.wildcards {
			imported = append(imported, wildcard+".*")
		}
		isImported := slices.ContainsFunc(imported, func(name string) bool {
			return slices.ContainsFunc(packages, func(pack string) bool { return strings.HasPrefix(name, pack) })
		})
		for _, c := range f.classes {
			if len(markers) == 0 && isImported || has(c.annotations, markers...) && !has(c.annotations, "RegisterRestClient", "FeignClient") {
				return c
			}
		}
	}
	return nil
}
