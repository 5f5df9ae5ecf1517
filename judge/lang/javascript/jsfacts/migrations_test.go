package jsfacts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract/contracttest"
)

func TestKnexMigrations(t *testing.T) {
	assert.Equal(t, []string{
		"people: id integer!, mail varchar(80,0)!, price numeric(6,2)!, created_at TIME!, updated_at TIME!, seen TIME? [id] [[mail]]",
	}, tablesIn(contracttest.Files{
		"db.js": "module.exports = require('knex')({})",
		"migrations/9_start.js": `exports.up = (knex) => knex.schema.createTable('users', (t) => {
  t.increments(); t.string('email', 80).notNullable().unique(); t.decimal('price'); t.text('old').unique(); t.timestamps(true, true)
}).createTable('scratch', function () { this.uuid('id') })
exports.down = (knex) => knex.schema.dropTable('users')`,
		"migrations/10_more.ts": `export async function up(knex) {
  await knex.schema.alterTable('users', (t) => { t.dropColumn('old'); t.renameColumn('email', 'mail'); t.decimal('price', 6).notNullable().alter() })
  if (!(await knex.schema.hasColumn('users', 'seen'))) await knex.schema.table('users', (t) => t.dateTime('seen'))
  await knex('users').update({ price: 1 })
  return knex.schema.renameTable('users', 'people').then(() => knex.raw('DROP TABLE scratch'))
}`,
	}))
}

func TestSequelizeMigrations(t *testing.T) {
	assert.Equal(t, []string{"tasks: id integer!, name varchar(20,0)?, owner TEXT!, size [id] [[name owner]]"}, tablesIn(contracttest.Files{
		"migrations/1.js": `module.exports = {
  up: (queryInterface, Sequelize) => queryInterface.createTable('tasks', {
    id: { type: Sequelize.INTEGER, primaryKey: true }, title: { type: Sequelize.STRING, allowNull: false }, old: Sequelize.DATE,
    owner: { type: Sequelize.UUID, allowNull: false }, size: Sequelize.INTEGER,
  }),
  down: (queryInterface) => queryInterface.dropTable('tasks'),
}`,
		"migrations/2.js": `const { DataTypes } = require('sequelize')
exports.up = ({ context: query }) => query.sequelize.transaction(async () => {
  await query.removeColumn('tasks', 'old'); await query.renameColumn('tasks', 'title', 'name')
  await query.changeColumn('tasks', 'name', DataTypes.STRING(20))
  await query.changeColumn('tasks', 'owner', { type: DataTypes.UUID, references: { model: 'users' } })
  if (query.sequelize.getDialect() === 'mysql') await query.changeColumn('tasks', 'size', DataTypes.BIGINT)
  await query.addIndex('tasks', ['name', 'owner'], { unique: true })
  await query.addConstraint('tasks', { type: 'unique', fields: ['size'], name: 'one' }); await query.removeConstraint('tasks', 'one')
})`,
	}))
}

func TestTypeORMMigrations(t *testing.T) {
	assert.Equal(t, []string{
		"notes: id integer!, text varchar(30,0)?, seen timestamptz!, extra integer? [id] [[text]]",
	}, tablesIn(contracttest.Files{
		"src/migration/1-a.ts": `import { Table, TableColumn, TableIndex } from 'typeorm'
export class A1 {
  async up(runner) {
    await runner.createTable(new Table({ name: 'notes', columns: [{ name: 'id', type: 'int', isPrimary: true }, { name: 'body', type: 'text' }] }))
    await runner.changeColumn(await runner.getTable('notes'), 'body', new TableColumn({ name: 'text', type: 'varchar', length: '30', isNullable: true }))
    await runner.createIndex('notes', new TableIndex({ columnNames: ['text'], isUnique: true }))
  }
  async down(runner) { await runner.dropTable('notes') }
}`,
		"src/migration/2-b.ts": `import { readFileSync } from 'fs'
export default class B2 {
  table = 'notes'
  async up(runner) {
    await runner.query('ALTER TABLE "' + this.table + '" ADD "seen" TIMESTAMP WITH TIME ZONE NOT NULL')
    await runner.query(readFileSync(__dirname + '/../extra.sql').toString())
  }
}`,
		"src/extra.sql": `ALTER TABLE "notes" ADD "extra" integer`,
	}))
}

func TestWhatAMigrationHidesIsNotMissing(t *testing.T) {
	const closed, open, gap = "a: id integer! [id] []", "a: id integer!, ... [id] []", "gap migrations/2.js:1"
	for up, want := range map[string][]string{
		`db.schema.table('a', (t) => t.text(pick()))`:   {open},
		`db.schema.table('a', (t) => t.ownHelper('b'))`: {open},
		`db.schema.table(pick(), (t) => t.text('b'))`:   {open, gap},
		`db.raw(pick())`: {open, gap},
		`db.raw(pick() ? 'ALTER TABLE b ADD c int' : 'ALTER TABLE b ADD d')`:     {closed, gap},
		`other.exec('ALTER TABLE a ADD b int')`:                                  {closed, gap},
		`db.createTable('b', {id: 'id'})`:                                        {closed, gap},
		`db.schema.createTable('b').addColumn('id', 'serial').execute()`:         {closed, gap},
		`db.schema.dropIndex('by_id').execute()`:                                 {closed},
		`other.schema.table('a', (t) => t.text('b'))`:                            {closed, gap},
		`0; exports.down = undo; function undo(db) { db.schema.dropTable('a') }`: {closed},
		`db.raw('UPDATE a SET id = ' + pick())`:                                  {closed},
	} {
		assert.Equal(t, want, tablesIn(contracttest.Files{
			"migrations/1.js": `exports.up = (db) => db.schema.createTable('a', (t) => t.increments())`,
			"migrations/2.js": "exports.up = (db) => " + up,
		}), up)
	}
	assert.Equal(t, []string{"gap db.js:1"}, tablesIn(contracttest.Files{"db.js": `db.schema.createTable('a', (t) => t.increments())`}))
}

func TestMigrationsThatOnlyAlterAModelsTable(t *testing.T) {
	files := contracttest.Files{
		"model.js":        "const { DataTypes } = require('sequelize'); sequelize.define('a', {}, { tableName: 'a', timestamps: false })",
		"migrations/1.js": "exports.up = (query, Sequelize) => query.addColumn('a', 'b', Sequelize.TEXT)",
	}
	assert.Equal(t, []string{"a: id integer!, b text? [id] []"}, tablesIn(files))
	files["schema.sql"] = "CREATE TABLE a (id integer)"
	assert.Equal(t, []string{"a: b text?, ... [] []", "a: id integer! [id] []"}, tablesIn(files))
}

func TestEndlessMigrationEndsInAGap(t *testing.T) {
	assert.Contains(t, tablesIn(contracttest.Files{
		"migrations/1.js": "exports.up = (db) => { for (let i = 0; i < 999; i++) for (let j = 0; j < 999; j++) db.raw('SELECT 1') }",
	}), "gap migrations/1.js:1")
}
