package jsfacts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang/catalog"
)

// tablesIn spells each table on a line, with ? after a column that may be null and ! after one that may not.
func tablesIn(files contracttest.Files) []string {
	facts := catalog.Facts(catalog.NewParser(), files, contract.Tables)
	var lines []string
	for _, table := range facts.Tables {
		var columns []string
		for _, column := range table.Columns {
			spelled := strings.TrimSpace(column.Name + " " + column.Type + strings.ToUpper(string(column.Family)))
			if column.Length > 0 {
				spelled += fmt.Sprintf("(%d,%d)", column.Length, column.Scale)
			}
			if column.Nullable != nil {
				spelled += map[bool]string{true: "?", false: "!"}[*column.Nullable]
			}
			columns = append(columns, spelled)
		}
		if table.Partial {
			columns = append(columns, "...")
		}
		lines = append(lines, fmt.Sprintf("%s: %s %v %v", table.Name, strings.Join(columns, ", "), table.PrimaryKey, table.Unique))
	}
	for _, gap := range facts.Gaps {
		lines = append(lines, fmt.Sprintf("gap %s:%d", gap.File, gap.Line))
	}
	return lines
}

func TestPrisma(t *testing.T) {
	schema := `// model Old { id Int }
model User {
  id    Int     @id @default(autoincrement()) // it's the key
  email String  @unique @map("email_address") @db.VarChar(120)
  score Decimal? @db.Decimal(10, 2)
  role  Role    @default(USER)
  tags  String[] @default([])
  posts Post[]
  liked Post[]  @relation("Likes")
  @@map(name: "users")
}
model Post {
  authorId Int @map("author_id")
  slug     String @default("}")
  author   User @relation(fields: [authorId], references: [id])
  fans     User[] @relation("Likes")
  @@id([authorId, slug(length: 10)])
  @@unique(name: "bySlug", fields: [slug])
}
`
	want := []string{
		"users: id INTEGER!, email_address varchar(120,0)!, score decimal(10,2)?, role!, tags [id] [[email_address]]",
		"Post: author_id INTEGER!, slug TEXT! [author_id slug] [[slug]]",
		"_Likes: A!, B! [] []",
	}
	for _, saved := range []string{schema, "\ufeff" + strings.ReplaceAll(schema, "\n", "\r\n")} {
		assert.Equal(t, want, tablesIn(contracttest.Files{
			"prisma/schema.prisma": saved, "prisma/role.prisma": "enum Role {\n USER\n}", "node_modules/a/schema.prisma": schema,
		}))
	}
}

func TestUnreadTablesAreReported(t *testing.T) {
	assert.Equal(t, []string{"A: id INTEGER!, ... [] []", "gap a.prisma:6", "gap db.js:1"}, tablesIn(contracttest.Files{
		"a.prisma": "model A {\n id Int\n b Missing\n}\nmodel B {\n id Int @default(\n}",
		"db.js":    "import { pgTable } from 'drizzle-orm/pg-core'",
	}))
}

func TestTypeORM(t *testing.T) {
	files := contracttest.Files{
		"base.ts": `import { PrimaryGeneratedColumn, DeleteDateColumn, Column } from 'typeorm'
export abstract class Base { @PrimaryGeneratedColumn() id: number; @DeleteDateColumn() goneAt: Date }
export class Name { @Column() firstPart: string }`,
		"user.ts": `import { Entity, Column, ManyToMany, JoinTable, OneToMany } from 'typeorm'
import { Base, Name } from './base'
import { BlogPost } from './post'
@Entity({ name: 'users' })
export class User extends Base {
  @Column('varchar', { name: 'mail', length: 80, unique: true, nullable: true }) email: string
  @Column(() => Name) name: Name
  @OneToMany(() => BlogPost, (post) => post.author) posts: BlogPost[]
  @ManyToMany(() => BlogPost) @JoinTable() liked: BlogPost[]
  cached: string
}`,
		"post.ts": `import { Entity, PrimaryColumn, ManyToOne, OneToOne, JoinColumn, Unique } from 'typeorm'
import { Audited } from 'audit'
import { User } from './user'
@Entity() @Unique(['author'])
export class BlogPost extends Audited {
  @PrimaryColumn('uuid') key: string
  @ManyToOne(() => User, { nullable: false }) author: User
  @OneToOne('User') @JoinColumn({ name: 'editor' }) editedBy: User
}
@Entity(process.env.TABLE) export class Other {}`,
	}
	assert.Equal(t, []string{
		"blog_post: key uuid!, authorId INTEGER!, editor INTEGER?, ... [key] [[authorId] [editor]]",
		"users: id INTEGER!, goneAt TIME?, mail varchar(80,0)?, nameFirstpart TEXT! [id] [[mail]]",
		"users_liked_blog_post: usersId INTEGER!, blogPostKey uuid! [usersId blogPostKey] []",
		"gap post.ts:10",
	}, tablesIn(files))
	files["source.ts"] = "export default { namingStrategy: new SnakeNamingStrategy() }"
	assert.Contains(t, tablesIn(files), "users: id INTEGER!, gone_at TIME?, mail varchar(80,0)?, name_first_part TEXT! [id] [[mail]]")
}

func TestSequelize(t *testing.T) {
	assert.Equal(t, []string{
		"blog_posts: price decimal(8,2), id integer!, posted TIME!, deleted_at TIME?, person_id, editor! [id] []",
		"PostLikes: created_at TIME!, updated_at TIME!, blog_post_id!, fan_id! [blog_post_id fan_id] []",
		"People: code varchar(12,0)!, mail varchar(255,0)! [code] [[mail]]",
	}, tablesIn(contracttest.Files{
		"models/user.js": `module.exports = (sequelize, DataTypes) => {
  const Person = sequelize.define('Person', {
    code: { type: DataTypes.STRING(12), primaryKey: true },
    email: { type: DataTypes.STRING, field: 'mail', allowNull: false, unique: true },
    label: DataTypes.VIRTUAL,
  }, { timestamps: false })
  Person.associate = (models) => { Person.hasMany(models.BlogPost, { foreignKey: 'personId' }) }
  return Person
}`,
		"models/post.js": `const { Model, DataTypes } = require('sequelize')
module.exports = class BlogPost extends Model {
  static init(sequelize) {
    super.init({ price: DataTypes.DECIMAL(8, 2) }, { sequelize, underscored: true, paranoid: true, createdAt: 'posted', updatedAt: false })
  }
  static associate({ Person }) {
    this.belongsTo(Person, { foreignKey: 'personId' })
    this.belongsTo(Person, { foreignKey: { name: 'editor', allowNull: false } })
    this.belongsToMany(Person, { through: 'PostLikes', otherKey: 'fanId' })
  }
}
customElements.define('x-post', class {})`,
	}))
}

func TestSequelizeLoader(t *testing.T) {
	assert.Equal(t, []string{"task: title text, id integer!, taskId [id] []"}, tablesIn(contracttest.Files{
		"models/index.js": `const Sequelize = require('sequelize')
const config = require('../config.json')[process.env.NODE_ENV || 'development']
const models = { Job: require('./task')(new Sequelize(config), Sequelize) }
Object.values(models).forEach((model) => model.associate(models))`,
		"config.json": `{"development": {"define": {"freezeTableName": true, "timestamps": false}}}`,
		"models/task.js": `module.exports = (db, DataTypes) => {
  const task = db.define('task', { title: DataTypes.TEXT })
  task.associate = (models) => task.belongsTo(models.Job, { foreignKey: 'replaced' })
  task.associate = (models) => task.hasMany(models.Job)
  return task
}`,
	}))
}

func TestTypeORMImplicitColumns(t *testing.T) {
	assert.Equal(t, []string{"node: note TEXT?, id INTEGER!, mpath TEXT? [id] []"}, tablesIn(contracttest.Files{
		"node.ts": `import { Entity, Column, PrimaryColumn, Tree } from 'typeorm'
@Entity() abstract class Noted { @Column({ default: null }) note: string }
@Entity() @Tree('materialized-path') class Node extends Noted { @PrimaryColumn() id: number }`,
	}))
}

func TestSequelizeTypeScript(t *testing.T) {
	assert.Equal(t, []string{
		"blog_posts: key TEXT!, title varchar(255,0)!, body varchar(9,0), owner_id integer, made TIME!, gone TIME?, editor_id [key] [[title]]",
		"links: fromId varchar(255,0) [] []",
	}, tablesIn(contracttest.Files{
		"post.ts": `import { Table, Column, Model, DataType, PrimaryKey, AllowNull, Unique, ForeignKey, BelongsTo, BelongsToMany, CreatedAt, DeletedAt } from 'sequelize-typescript'
class Keyed extends Model { @PrimaryKey @Column(DataType.UUID) key: string; @CreatedAt made: Date }
@Table({ underscored: true, updatedAt: false })
export class BlogPost extends Keyed {
  @Unique @AllowNull(false) @Column title: string
  @Column({ type: DataType.STRING(9), field: 'body' }) text: string
  @Column(DataType.VIRTUAL) label: string
  @ForeignKey(() => BlogPost) @Column ownerId: number
  @BelongsTo(() => BlogPost) owner: BlogPost
  @BelongsTo(() => BlogPost, 'editorId') editor: BlogPost
  @BelongsToMany(() => BlogPost, () => Link) linked: BlogPost[]
  @DeletedAt gone: Date
}
@Table({ tableName: 'links', timestamps: false }) class Link extends Model { @ForeignKey(() => BlogPost) @Column fromId: string }`,
	}))
}
