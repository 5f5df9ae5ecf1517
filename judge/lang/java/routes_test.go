package java_test

import (
	"testing"

	"lattice/judge/contract"
)

const (
	ping  = `@RestController class Ping { @GetMapping("/ping") void ping() {} }`
	start = `@SpringBootApplication class App {}`
)

func TestMappings(t *testing.T) {
	check(t, contract.Routes, map[string]example{
		"class and method": {files{"A.java": `@RestController @RequestMapping({"a", "/b/"}) class A {
			@GetMapping void list() {}
			@PostMapping(/* new */ path = "{id:\\d+}", produces = "x") void add() {}
			// @DeleteMapping("/old")
			@MessageMapping("/chat") void chat() {} }`},
			[]string{"GET /a", "GET /b/", `POST /a/{id:\d+}`, `POST /b/{id:\d+}`}},
		"methods": {files{"A.java": `@Controller class A {
			@RequestMapping(value = "/a", method = {RequestMethod.PUT, PATCH}) void a() {}
			@org.springframework.web.bind.annotation.RequestMapping void root() {} }
			@Controller @RequestMapping(path = "/b/*", method = GET) class B { @RequestMapping("c") void c() {} }`},
			[]string{"PUT /a", "PATCH /a", "ANY /", "GET /b/c"}},
		"constants": {files{
			"src/main/java/shop/api/Paths.java": `package shop.api; public interface Paths { int V = 1 + 1; String API = "/v" + V; class Users { static final String ROOT = API + "/users"; } }`,
			"Ids.java":                          `class Ids { static final String ONE = "/{id}"; }`,
			"A.java": `import shop.api.*; import static shop.Ids.ONE; import static shop.api.Paths.*;
				@RestController class A { @GetMapping(Paths.Users.ROOT + ONE) void a() {} @PutMapping(API + shop.Ids.ONE) void b() {} }`},
			[]string{"GET /v2/users/{id}", "PUT /v2/{id}"}},
		"a library's constant": {files{"A.java": `import lib.Paths; @RestController @RequestMapping("/a") class A { @GetMapping(Paths.X + "/z") void a() {} }`},
			[]string{"?GET/a/…/z"}},
		"interfaces and base classes": {files{
			"Api.java":  `@RequestMapping("/users") interface Api { @GetMapping("/me") User me(); @GetMapping("/old") void moved(int id); }`,
			"Crud.java": `abstract class Crud<T> { @PostMapping void add(T item) {} @DeleteMapping("/{id}") void drop(long id) {} }`,
			"A.java": `@RestController class A extends Crud<User> implements Api { @Override public User me() {}
				@GetMapping("/new") public void moved(int id) {} @PutMapping void add(User item) {} @PatchMapping void drop(String name) {} }`,
			"B.java": `@RestController @RequestMapping("/b") class B extends Crud<Item> {}`},
			[]string{"GET /users/me", "GET /users/new", "PUT /users", "PATCH /users", "DELETE /users/{id}", "POST /b", "DELETE /b/{id}"}},
		"supertypes from libraries": {files{
			"A.java": `import gen.OrdersApi; @RestController @RequestMapping("/a") class A implements OrdersApi { @Override public void list() {} }`,
			"B.java": `import lib.Crud; @RestController @RequestMapping("/b") class B extends Crud { @GetMapping void b() {} }`,
			"C.java": `import org.springframework.beans.factory.InitializingBean; @RestController class C implements InitializingBean { @Override public void afterPropertiesSet() {} }`},
			[]string{"?/a", "GET /b", "?/b"}},
		"composed annotations": {files{
			"V1.java":   `@RestController @RequestMapping("/v1") @interface V1 {}`,
			"Open.java": `@RequestMapping(method = RequestMethod.POST) @interface Open { @AliasFor(annotation = RequestMapping.class, attribute = "path") String[] value() default {}; }`,
			"A.java":    `@V1 class A { @Open("/login") void a() {} }`},
			[]string{"POST /v1/login"}},
		"clients and tests": {files{
			"Remote.java":                  `@FeignClient("x") interface Remote { @GetMapping("/remote") void a(); }`,
			"Fallback.java":                `@Component class Fallback implements Remote { public void a() {} }`,
			"Other.java":                   `@HttpExchange("/other") interface Other { @GetExchange("/a") void a(); }`,
			"src/test/java/shop/Ping.java": ping}, nil},
		"a served exchange": {files{"A.java": `@HttpExchange(url = "/a") interface Api { @PostExchange("/b") void b(); } @RestController class A implements Api {}`},
			[]string{"POST /a/b"}},
		"never registered": {files{
			"App.java":                      start,
			"A.java":                        `@RequestMapping("/a") class A { @GetMapping void a() {} }`,
			"src/main/java/stray/Ping.java": "package stray; " + ping}, nil},
		"registered by hand": {files{
			"App.java":                      `@SpringBootApplication class App { @Bean Ping ping() { return new Ping(); } }`,
			"src/main/java/stray/Ping.java": "package stray; " + ping}, []string{"GET /ping"}},
		"a wider scan": {files{
			"App.java":                      `@SpringBootApplication(scanBasePackages = {"shop", "stray"}) class App {}`,
			"src/main/java/stray/Ping.java": "package stray; " + ping}, []string{"GET /ping"}},
		"a mapped component": {files{"A.java": `@Component @RequestMapping("/a") class A { @GetMapping void a() {} }`}, []string{"?GET/a…/a"}},
		"a library's annotations": {files{
			"A.java": `import lib.OpenGetMapping; @RestController @RequestMapping("/a") class A { @OpenGetMapping("/b") void b() {} }`,
			"B.java": `import lib.Api; @Api class B { @GetMapping("/b") void b() {} }`}, []string{"?/a/", "?GET…/b"}},
		"a record pattern": {files{"A.java": `@RestController class A {
			@GetMapping("/a") void a() { if (x instanceof Shape.Circle(Point centre, int r)) { draw(r); } }
			@GetMapping("/b") void b() {} }`}, []string{"GET /a", "GET /b"}},
		"two mappings on a method": {files{"A.java": `@RestController class A { @GetMapping @RequestMapping("/{id}") void a() {} }`}, []string{"ANY /{id}"}},
		"source sets": {files{
			"App.java": start, "src/main/java/shop/vendor/Ping.java": "package shop.vendor; " + ping,
			"src/integrationTest/java/shop/Ping.java": ping, "examples/demo/src/main/java/Ping.java": ping}, []string{"GET /ping"}},
		"syntax errors": {files{"Ping.java": ping + " class {"}, []string{"GET /ping", "?"}},
	})
}

func TestSettings(t *testing.T) {
	yaml := func(text string, want ...string) example {
		return example{files{"Ping.java": ping, "application.yml": text}, want}
	}
	const profiles = "\n---\nspring.config.activate.on-profile: dev\nserver.servlet.context-path: /dev\n---\nspring.config.activate.on-profile: prod\nserver.servlet.context-path: /prod"
	check(t, contract.Routes, map[string]example{
		"placeholders": {files{
			"application.properties": "\ufeffapi.base-path = /api/${api.version:v1}\r\nserver.servlet.context-path: /shop/\r\n",
			"application.yml":        "server.servlet.context-path: /loses",
			"A.java": `@RestController @RequestMapping("${api.base-path:/x}") class A {
				@GetMapping("${one:${two:/{id}}}") void a() {} @PutMapping("/${unset}/b") void b() {} }`},
			[]string{"GET /shop/api/v1/{id}", "?PUT/shop/api/v1/…/b"}},
		"nested keys":           yaml("server:\n  servlet:\n    contextPath: ${ROOT:/shop}\nspring.mvc.servlet.path: /api\nv: @project.version@", "GET /shop/api/ping"),
		"WebFlux":               yaml("spring.webflux.base-path: shop", "GET /shop/ping"),
		"the active profile":    yaml("spring.profiles.active: ${PROFILE:dev}"+profiles, "GET /dev/ping"),
		"no active profile":     yaml("server.servlet.context-path: /base"+profiles, "GET /base/ping"),
		"the build's profile":   yaml("spring.profiles.active: @profile@"+profiles, "?GET…/ping"),
		"settings with a fault": yaml("a: [", "GET /ping", "?"),
		"a profile's file": {files{"Ping.java": ping, "application.yml": "spring.profiles.active: dev",
			"application-dev.properties": "server.servlet.context-path=/dev"}, []string{"GET /dev/ping"}},
		"the other stack's key": {files{"Ping.java": ping, "application.yml": "server.servlet.context-path: /ignored",
			"pom.xml": "<artifactId>spring-boot-starter-webflux</artifactId>"}, []string{"GET /ping"}},
		"more files": {files{"application.yml": "spring.config.import: optional:classpath:web.yml", "web.yml": "server.servlet.context-path: /web", "api.properties": "a=/a",
			"A.java": `@PropertySource("classpath:api.properties") @RestController class A { @GetMapping("${a}") void a() {} }`}, []string{"GET /web/a"}},
		"modules": {files{
			"one/src/main/java/App.java": start, "one/src/main/resources/application.yml": "server.servlet.context-path: /one",
			"two/src/main/java/App.java": start, "two/src/main/resources/application.yml": "server.servlet.context-path: /two",
			"one/src/main/java/Paths.java": `interface Paths { String A = "/first"; }`,
			"two/src/main/java/Paths.java": `interface Paths { String A = "/second"; }`,
			"two/src/main/java/A.java":     `@RestController class A { @GetMapping(Paths.A) void a() {} }`,
			"one/build.gradle":             `implementation project(':health')`, "health/src/main/java/Ping.java": ping},
			[]string{"GET /two/second", "GET /one/ping"}},
	})
}

func TestConfiguration(t *testing.T) {
	configured := func(code string, want ...string) example {
		return example{files{"Ping.java": ping, "Web.java": `@Configuration class Web { @Value("${root:/root}") String root; void configure() { ` + code + `; } }`}, want}
	}
	check(t, contract.Routes, map[string]example{
		"a prefix":            configured(`c.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class))`, "GET /api/ping"),
		"an injected prefix":  configured(`c.addPathPrefix(root, t -> t.isAnnotationPresent(RestController.class) && t.getPackageName().startsWith("shop"))`, "GET /root/ping"),
		"another's prefix":    configured(`c.addPathPrefix("/api", HandlerTypePredicate.forBasePackage("shop.admin"))`, "GET /ping"),
		"an unknown choice":   configured(`c.addPathPrefix("/api", this::isApi)`, "?GET/…/ping"),
		"a filter's path":     configured(`http.formLogin().loginProcessingUrl("/login")`, "GET /ping", "?/login…/login"),
		"a servlet":           configured(`new ServletRegistrationBean<>(servlet, "/stats/*")`, "GET /ping", "?/stats/"),
		"a fallback page":     configured(`registry.addViewController("/**"); registry.addViewController("/")`, "GET /ping"),
		"the actuator":        {files{"App.java": start, "pom.xml": "<artifactId>spring-boot-starter-actuator</artifactId>"}, []string{"?/actuator"}},
		"web.xml":             {files{"A.java": "class A {}", "src/main/webapp/WEB-INF/web.xml": "<web-app><servlet-mapping><url-pattern>/api/*</url-pattern></servlet-mapping></web-app>"}, []string{"?/api/"}},
		"JAX-RS":              {files{"A.java": `import jakarta.ws.rs.*; @Path("/a") class A { @GET void a() {} }`}, []string{"?"}},
		"a JAX-RS exception":  {files{"A.java": `import jakarta.ws.rs.NotFoundException; class A {}`}, nil},
		"a functional router": {files{"A.java": `import org.springframework.web.reactive.function.server.RouterFunction; class A {}`}, []string{"?"}},
	})
}
