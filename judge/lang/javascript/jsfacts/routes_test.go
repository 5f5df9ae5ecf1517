package jsfacts_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/txtar"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/javascript"
)

// webProject is the content of each file of a commit.
type webProject map[string][]byte

func (p webProject) Paths() []string                  { return slices.Sorted(maps.Keys(p)) }
func (p webProject) Read(file string) ([]byte, error) { return p[file], nil }
func (p webProject) ID(file string) string            { return string(p[file]) }
func (webProject) Tests(string) ([]*lang.Test, error) { return nil, nil }

func (p webProject) Parse(file string) (*lang.File, error) {
	syntax, err := javascript.Language.Parse(file, p[file], "")
	return &lang.File{Path: file, Content: p[file], Syntax: syntax}, err
}

// routeFacts reads a txtar archive, whose text before the first file is the main file.
func routeFacts(main, source string) contract.Facts {
	archive := txtar.Parse([]byte(source))
	files := webProject{main: archive.Comment}
	for _, file := range archive.Files {
		files[file.Name] = file.Data
	}
	paths := slices.DeleteFunc(files.Paths(), func(file string) bool { return !strings.HasSuffix(file, ".js") && path.Ext(file) != ".ts" })
	return javascript.Language.Facts(lang.Search{Files: files, Paths: paths, Kinds: []contract.Kind{contract.Routes}})
}

// routeCase wants routes as "GET /a", and gaps as "?GET /prefix…/suffix", with commas between.
type routeCase struct{ name, want, source string }

func checkRoutes(t *testing.T, main, header string, cases []routeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			facts := routeFacts(main, header+"\n"+c.source)
			var got []string
			for _, route := range facts.Routes {
				got = append(got, route.Method+" "+route.Path)
			}
			for _, gap := range facts.Gaps {
				got = append(got, "?"+gap.Method+" "+gap.Prefix+"…"+gap.Suffix)
			}
			assert.ElementsMatch(t, strings.Split(c.want, ", "), got, "gaps: %v", facts.Gaps)
		})
	}
}

const expressApp = `const express = require('express'), app = express(), h = (req, res) => res.end();`

func TestExpressRoutes(t *testing.T) {
	checkRoutes(t, "app.js", expressApp, []routeCase{
		{"methods and chains", "GET /a, GET /b, ANY /c, GET /d/:id, PUT /d/:id", `
app.get(['/a', '/b'], h).all('/c', h); app.route('/d/:id').all(h).get(h).put(h)`},
		{"nested and double mounts", "GET /v1/u/:id, GET /v2/u/:id", `
const api = express.Router(), users = new express.Router();
app.use('/v1', h, api); app.use('/v2/', api); api.use('/u', users); users.get('/:id', h)`},
		{"CommonJS", "GET /a, POST /b, PUT /c/x", `
app.use('/a', require('./a')); require('./b')(app); const {make} = require('./c'); app.use('/c', make())
-- a/index.js --
const r = module.exports = require('express').Router(); r.get('/', h)
-- b.js --
module.exports = function (server) { server.post('/b', h) }
-- c.js --
exports.make = () => require('express').Router().put('/x', h)`},
		{"constants, tables and defaults", "GET /api/a, POST /api/b, GET /k, GET /n0, GET /n1", `
const base = process.env.BASE || require('./config.json').base;
for (const [method, name] of [['get', 'a'], ['post', 'b']]) app[method](base + '/' + name, h);
Object.entries({k: h}).forEach(([key, f]) => app.get('/'.concat(key), f));
for (let i = 0; i < 2; i++) app.get('/n' + i, h)
-- config.json --
{"base": "/api"}`},
		{"a folder of routers", "GET /a", `
const folder = require('path').join(__dirname, 'routes');
require('fs').readdirSync(folder, {withFileTypes: true}).filter(e => e.isFile() && /js$/.test(e.name)).map(e => e.name).
  forEach(f => app.use('/' + f.slice(0, -3), require(folder + '/' + f)))
-- routes/a.js --
module.exports = require('express').Router().get('/', h)`},
		{"conditions", "GET /debug, GET /case", `
if (process.env.DEBUG) app.get('/debug', h); if (false) app.get('/never', h);
switch ('b') { case 'a': app.get('/other', h); break; case 'b': app.get('/case', h) }`},
		{"one router or another", "GET /a, GET /b", `
app.use(process.env.NEW ? express.Router().get('/a', h) : express.Router().get('/b', h))`},
		{"one function or another", "GET /a, GET /b", `
let add; if (process.env.NEW) add = r => r.get('/a', h); else add = r => r.get('/b', h); add(app)`},
		{"a global setting", "GET /base/a", `
global.base = process.env.BASE ?? '/base'; app.use(globalThis.base, express.Router().get('/a', h))`},
		{"a default in a schema of settings", "GET /v1/a", `
const {z} = require('zod'), env = z.object({BASE: z.string().default('/v1')}).parse(process.env); app.get(env.BASE + '/a', h)`},
		{"a sample .env, which gives way to the code", "GET /v1/a, GET /own/b, ?GET …/c, ?GET …/d", `
app.use(process.env.BASE, express.Router().get('/a', h)); app.get((process.env.BASE || '/own') + '/b', h)
app.get(process.env.EMPTY + '/c', h); app.get(process.env.NESTED + '/d', h)
-- .env.example --
export BASE="/v1" # the prefix
EMPTY=
NESTED=${BASE}`},
		{"a committed .env, which does not", "GET /v1/a", `
const {BASE = '/own'} = process.env; app.get(BASE.toLowerCase() + '/a', h)
-- .env --
BASE=/V1`},
		{"a helper's default", "GET /api/a", `
function env(key, fallback) { const v = process.env[key]; if (typeof v === 'undefined') return fallback; return v }
app.get('/' + env('BASE', 'api') + '/a', h)`},
		{"features that are off by default", "GET /a, GET /b, GET /c", `
const {z} = require('zod'), env = z.object({C: z.boolean().default(false)}).parse(process.env);
if (process.env.A.toLowerCase() === 'true') app.get('/a', h); if ((process.env.B || 'false') === 'true') app.get('/b', h); if (env.C) app.get('/c', h)
-- .env --
A=false`},
		{"lodash and Map", "GET /a, GET /b, PUT /c, POST /d", `
require('lodash').each({a: h}, (f, name) => app.get('/' + name, f)); require('lodash/forEach')(['/b'], p => app.get(p, h));
const all = new Map([['/c', 'put']]); if (!all.has('/d')) all.set('/d', 'post'); for (const [p, method] of all) app[method](p, h)`},
		{"call, apply and bind", "GET /a, GET /b, GET /c", `
function add(p) { this.get(p, h) } add.call(app, '/a'); add.apply(app, ['/b']); add.bind(app)('/c')`},
		{"unknown middleware before a router", "GET /a", `const auth = pick().x; app.use(auth, express.Router().get('/a', h))`},
		{"a handler that hands over to a router", "GET /p/a", `
const r = express.Router().get('/a', h); app.use('/p', (req, res, next) => r(req, res, next))`},
		{"callbacks", "GET /a, GET /b", `
require('db').connect().then(() => app.get('/a', h)); require('db').once('open', () => { app.get('/b', h) })`},
		{"an unmounted router", "GET /a", `
app.use(require('cors')(), express.json()); app.get('/a', h); const users = require('./users'); // app.use('/u', users)
-- users.js --
const router = require('express').Router(); router.get('/x', h); module.exports = router`},
		{"a function that is never called", "GET /a", `
app.get('/a', h); function extra(app) { app.get('/b', h) }`},
		{"clients and look-alikes", "GET /a", `
const server = require('axios').create(); server.get('/remote', h); new Map().get('/key', h);
app.get('env'); app.options('*', require('cors')()); app.use('/m', h); app.all('/*', (req, res, next) => { next() });
app.get('/a', (req, res) => cache.get('/cached', h)); // app.get('/comment', h)`},
		{"a path built at run time", "?GET /api…/x", `app.get('/api/' + pick() + '/x', h)`},
		{"an unknown prefix", "?GET …/x", `app.use(process.env.BASE, express.Router().get('/x', h))`},
		{"a prefix from a library of settings", "?GET …/x", `app.use(require('config').base, express.Router().get('/x', h))`},
		{"a missing module", "? /g…", `app.use('/g', require('./generated'))`},
		{"a router handed to a library", "? /r…", `const r = express.Router(); app.use('/r', r); require('crud')(r)`},
		{"a file that does not parse", "GET /a, ? …", "app.get('/a', h);\n)))"},
		{"another framework", "? …", `const Koa = require('koa')`},
		{"routes named by their files", "? /api/users…, ? /api…", `
-- web/src/app/api/(proxy)/users/[id]/route.ts --
export function GET() {}
-- pages/api/ping.js --
import 'next'`},
		{"recursion", "GET /a/x, GET /a/a/x", `
function nest(n) { const r = express.Router(); if (n > 0) r.use('/a', nest(n - 1)); if (n < 2) r.get('/x', h); return r }
function spin(n) { return more() ? spin(n) + spin(n) : 0 }
spin(1); app.use(nest(2))`},
		{"routers that mount each other", "GET /a/b/x", `
const a = express.Router(), b = express.Router(); a.use('/b', b); b.use('/a', a); b.get('/x', h); app.use('/a', a)`},
		{"files that require each other", "GET /b", `
module.exports = app; require('./b')
-- b.js --
const app = require('./app'); app.get('/b', h)`},
	})
}

func TestExpressInModules(t *testing.T) {
	checkRoutes(t, "src/app.ts", `import express, {Router} from 'express';`, []routeCase{
		{"aliases and barrels in a cycle", "GET /v1/users/:id", `
import {users} from '@/routes'; enum Base { V1 = '/v1' }
express().use(Base.V1, users)
-- tsconfig.json --
{"compilerOptions": {"paths": {"@/*": ["src/*"],}}} // comment
-- src/routes/index.ts --
export * from './more.js'
-- src/routes/more.ts --
export * from './index'; export {default as users} from './users'
-- src/routes/users.ts --
import * as e from 'express'; const r: e.Router = e.Router(); r.get<{id: string}>('/users/:id', h); export default r`},
		{"classes", "GET /api/users", `
class Base { router = Router(); constructor(protected path: string) {} }
class Users extends Base { constructor() { super('/users'); this.router.get(this.path, this.list) } }
class App { app = express(); constructor(all: Base[]) { all.forEach(c => this.app.use('/api', c.router)) } }
new App([new Users()])`},
		{"a factory that only something unseen calls", "GET /a", `
export function createApp({db}) { const app = express(); app.get('/a', h); return app }`},
		{"no application in sight", "?GET …/a", `export const router = Router(); router.get('/a', h)`},
	})
}

func TestFastifyRoutes(t *testing.T) {
	checkRoutes(t, "app.js", `import Fastify from 'fastify'; import fp from 'fastify-plugin'; const app = Fastify();`, []routeCase{
		{"shorthand and options", "GET /a, PUT /b, POST /b", `
app.get('/a', {schema: {}}, h); app.route({method: ['PUT', 'POST'], url: '/b', handler: h})`},
		{"nested prefixes", "GET /v1/u, GET /v2/u", `
const api = async f => { f.register(import('./u.js'), {prefix: 'u'}) };
app.register(api, {prefix: '/v1'}).register(api, {prefix: '/v2'})
-- u.js --
export default async function (fastify) { fastify.withTypeProvider().get('/', h) }`},
		{"a shared plugin takes no prefix", "GET /a", `app.register(fp(async f => f.get('/a', h)), {prefix: '/p'})`},
		{"an unregistered plugin, and decorations", "GET /a", `
import cors from '@fastify/cors'; app.register(cors); app.get('/a', h); app.redis.get('/key', h)
-- u.js --
export default async function (fastify) { fastify.get('/u', h) }`},
		{"autoload", "GET /api/users/:id/x, GET /api/own, GET /api/shop", `
import autoload from '@fastify/autoload';
app.register(autoload, {dir: import.meta.dirname + '/routes', routeParams: true, options: {prefix: '/api'}})
-- routes/users/_id/x.js --
export default async f => f.get('/x', h)
-- routes/misc/y.js --
export const autoPrefix = '/own'; export default async f => f.get('/', h)
-- routes/shop/index.js --
export default async f => f.get('/', h)
-- routes/shop/skipped.js --
export default async f => f.get('/skipped', h)`},
		{"a schema of settings, and a folder that adds only a slash", "GET /api/a, GET /v2/b", `
app.register(import('@fastify/env'), {schema: {properties: {NEXT: {default: '/v2'}}}}); app.get(app.config.NEXT + '/b', h);
const prefix = require('env-schema')({schema: build()}).BASE;
app.register(import('@fastify/autoload'), {dir: import.meta.dirname + '/routes', dirNameRoutePrefix: false, options: {prefix}})
-- routes/x/index.js --
export default require('fastify-plugin')(async (f, options) => f.get(options.prefix + 'a', h))
-- .env.sample --
BASE=/api`},
		{"an unknown plugin or prefix", "? /p…, ?GET …/a", `
app.register(pick(), {prefix: '/p'});
app.register(async f => f.get('/a', h), {prefix: process.env.BASE})`},
		{"one plugin or another", "GET /a, GET /b", `app.register(process.env.NEW ? f => f.get('/a', h) : f => f.get('/b', h))`},
		{"unknown options", "?GET …/a", `app.register(async f => f.get('/a', h), settings())`},
	})
}

func TestFastifyFromTheCommandLine(t *testing.T) {
	checkRoutes(t, "app.js", "", []routeCase{{"a plugin is the application", "GET /a", `module.exports = async fastify => fastify.get('/a', h)`}})
}

func TestNestRoutes(t *testing.T) {
	const header = `import {NestFactory, RouterModule} from '@nestjs/core';
import {Module, Controller, Get, Post, Version, VersioningType, forwardRef, applyDecorators} from '@nestjs/common';
@Controller('cats') class Cats { @Get(':id') one() {} helper() {} }
@Module({controllers: [Cats]}) class CatsModule {}`
	const start = `const app = await NestFactory.create(CatsModule);`
	checkRoutes(t, "main.ts", header, []routeCase{
		{"a prefix, and an unregistered controller", "GET /api/cats/:id", start + `
app.setGlobalPrefix('api'); @Controller('dogs') class Dogs { @Get() all() {} }`},
		{"an exclusion", "GET /cats/:id", start + `app.setGlobalPrefix('api', {exclude: ['cats/(.*)']})`},
		{"an unknown prefix", "?GET …/cats/:id", start + `app.setGlobalPrefix(process.env.BASE)`},
		{"a copy that never starts", "GET /api/cats/:id", start + `
await app.close(); const served = await NestFactory.create(CatsModule); served.setGlobalPrefix('api'); served.listen(80)`},
		{"one module or another", "GET /cats/:id, GET /d", `
@Controller('d') class D { @Get() all() {} } @Module({controllers: [D]}) class Other {}
@Module({imports: [process.env.CATS ? CatsModule : Other]}) class Root {}
NestFactory.create(Root)`},
		{"a route on the adapter", "GET /cats/:id, GET /raw", start + `
class Raw { constructor(private host: HttpAdapterHost) {} onModuleInit() { this.host.httpAdapter.getInstance().get('/raw', h) } }`},
		{"a prefix from ConfigService", "GET /api/cats/:id", `
import {ConfigService, registerAs} from '@nestjs/config'; registerAs('app', () => ({base: process.env.BASE || 'api'}));` + start + `
app.setGlobalPrefix(app.get(ConfigService).getOrThrow('app.base'))`},
		{"a prefix from YAML files that agree", "GET /api/cats/:id, ?GET …/cats/:id", `
import {ConfigService, ConfigModule} from '@nestjs/config'; import {readFileSync} from 'fs'; import * as yaml from 'js-yaml';
ConfigModule.forRoot({load: [() => yaml.load(readFileSync(__dirname + '/config/' + process.env.STAGE + '.yml', 'utf8'))]});
for (const key of ['app.same', 'app.differs']) { const app = await NestFactory.create(CatsModule); app.setGlobalPrefix(app.get(ConfigService).get(key)) }
-- config/dev.yml --
app: {same: api, differs: a}
-- config/live.yml --
app: {same: api, differs: b}`},
		{"versions", "GET /v1/cats/:id, POST /v2/d", `
@Controller({path: 'd'}) class D { @Version('2') @Post() add() {} }
@Module({imports: [CatsModule], controllers: [D]}) class Root {}
(await NestFactory.create(Root)).enableVersioning({type: VersioningType.URI, defaultVersion: '1'})`},
		{"RouterModule", "GET /a/b/cats/:id", `
@Module({imports: [CatsModule, RouterModule.register([{path: 'a', children: [{path: 'b', module: CatsModule}]}])]}) class Root {}
NestFactory.create(Root)`},
		{"inheritance, own decorators and cycles", "GET /d/:id, POST /d/x", `
const Action = (path: string) => applyDecorators(Post(path));
@Controller('d') class D extends Cats { @Action('x') act() {} }
@Module({imports: [forwardRef(() => Root)]}) class Part { static forRoot() { return {module: Part, controllers: [D]} } }
@Module({imports: [Part.forRoot()]}) class Root {}
NestFactory.create(Root)`},
		{"a module that cannot be followed", "? …, ?GET …/cats/:id", `
import {Lost} from './lost'; @Module({imports: [Lost]}) class Root {}
NestFactory.create(Root)`},
		{"a root chosen by unknown code", "?GET …/cats/:id", `
NestFactory.create(pick())`},
	})
}

func TestRoutePlaceIsTheLineThatRegisters(t *testing.T) {
	facts := routeFacts("app.js", "\ufeff"+expressApp+"\r\napp.route('/a')\r\n  .get(h)")
	assert.Equal(t, []contract.Route{{Method: "GET", Path: "/a", Place: contract.Place{File: "app.js", Line: 3}}}, facts.Routes)
}

func TestAnImportedFileIsNoTest(t *testing.T) {
	facts := catalog.Facts(catalog.NewParser(), contracttest.Files{
		"app.js":        expressApp + "require('./hooks/test')(app)",
		"hooks/test.js": "module.exports = (app) => app.post('/hooks/test', h)",
	}, contract.Routes)
	assert.Equal(t, []contract.Route{{Method: "POST", Path: "/hooks/test", Place: contract.Place{File: "hooks/test.js", Line: 1}}}, facts.Routes)
}

func TestRouteFanOutEndsInAGap(t *testing.T) {
	for name, level := range map[string]string{
		"calls":  "function f%d(r) { f%[2]d(r); f%[2]d(r) }\n",
		"mounts": "function f%d(r) { const c = express.Router(); r.use(['/a', '/b'], c); f%d(c) }\n",
	} {
		var source strings.Builder
		for i := range 40 {
			fmt.Fprintf(&source, level, i, i+1)
		}
		facts := routeFacts("app.js", expressApp+source.String()+"function f40(r) { r.get('/x', h) }\nf0(app)")
		assert.NotEmpty(t, facts.Gaps, name)
	}
}
