package jsfacts

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// database collects Sequelize's models. It also stands for every connection.
type database struct {
	composite
	*machine
	// defaults are the connection's `define` options.
	defaults     object
	models       []*model
	byClass      map[*class]*model
	registry     object
	associations []association
}

// model is a definition as it was given, and then the table that it comes to.
type model struct {
	name                string
	class               *class
	attributes, options *object
	place               contract.Place
	keepsID             bool
	// references has the attributes that @ForeignKey ties to another model.
	references map[*class]string
}

type association struct {
	kind                    string
	source, target, options value
	place                   contract.Place
}

var (
	mayDefine    = regexp.MustCompile(`\.(define|init)\s*[(<]|new Sequelize|SequelizeModule\.forRoot`)
	mayAssociate = regexp.MustCompile(`\.(belongsTo|belongsToMany|hasOne|hasMany)\(`)
)

func isSequelize(v value) bool {
	f, ok := v.(*foreign)
	return ok && slices.Contains([]string{"sequelize", "sequelize-typescript", "@sequelize/core", "@nestjs/sequelize"}, f.module)
}

func readSequelize(p *project) contract.Facts {
	if len(p.mentioning("equelize")) == 0 {
		return contract.Facts{}
	}
	d := &database{byClass: map[*class]*model{}, registry: object{open: true}}
	d.machine = newMachine(p, contract.Tables, d)
	d.unsupported("@sequelize/core")
	d.run(slices.DeleteFunc(p.mentioning("equelize", "DataTypes", ".belongsTo", ".hasOne", ".hasMany"), func(file string) bool {
		return !mayDefine.Match(p.content(file)) && !mayAssociate.Match(p.content(file)) && !p.mentions(file, "@Table")
	}))
	for i := 0; i < len(d.classes); i++ {
		d.declareClass(d.classes[i])
	}
	d.explore(mayDefine)
	d.explore(mayAssociate)
	tables := d.tables()
	return contract.Facts{Tables: tables, Gaps: d.gaps}
}

// explore calls what a loader would, with the arguments that the parameters' names ask for.
func (d *database) explore(sought *regexp.Regexp) {
	d.unrun(&d.closures, func(f *function) {
		if !sought.MatchString(f.node.Text) {
			return
		}
		c := &call{place: f.place()}
		if f.owner != nil && has(f.node, "static") {
			c.this = f.owner
		}
		for _, parameter := range f.parameters() {
			switch name, _, _ := strings.Cut(parameter.Text, ":"); {
			case name == "Sequelize", strings.Contains(strings.ToLower(name), "type"):
				c.args = append(c.args, &foreign{module: "sequelize"})
			case strings.Contains(name, "odels"), strings.HasPrefix(name, "{"), sought == mayAssociate && name == "db":
				c.args = append(c.args, &d.registry)
			case slices.Contains([]string{"sequelize", "db", "connection", "conn", "database"}, name):
				c.args = append(c.args, d)
			default:
				c.args = append(c.args, nil)
			}
		}
		d.enter(f, c)
	})
}

func (d *database) member(name string) value {
	switch name {
	case "define":
		return builtin(func(c *call) value { return d.define(nil, c.arg(0), c.arg(1), c.arg(2), c.place) })
	case "models":
		return &d.registry
	case "model":
		return builtin(func(c *call) value { return d.machine.member(&d.registry, spell(c.arg(0))) })
	case "import":
		return builtin(func(c *call) value {
			return d.invoke(defaultOf(d.require(d.load(c.place.File), c.arg(0))), c.with(d, &foreign{module: "sequelize"}))
		})
	}
	return &foreign{module: "sequelize", name: "connection." + name}
}

func (d *database) intercept(callee value, c *call) value {
	method := c.node.Field("function").Field("property").String()
	f, _ := callee.(*foreign)
	owner, _ := c.this.(*class)
	attributes, hasAttributes := c.arg(1).(*object)
	switch {
	case isSequelize(callee) && (f.name == "" || f.name == "Sequelize" || strings.HasPrefix(f.name, "SequelizeModule.forRoot")):
		for _, arg := range c.args {
			d.defaults.merge(option(arg, "define")).merge(option(d.resolved(option(arg, "useFactory")), "define"))
		}
		return d
	case isSequelize(callee) && method == "init" && owner != nil:
		return d.define(owner, either(option(c.arg(1), "modelName"), absent{}), c.arg(0), c.arg(1), c.place)
	case method == "define" && hasAttributes && slices.ContainsFunc(attributes.keys, func(key string) bool {
		return isSequelize(option(attributes, key)) || isSequelize(option(option(attributes, key), "type"))
	}):
		return d.define(nil, c.arg(0), c.arg(1), c.arg(2), c.place)
	case mayAssociate.MatchString("." + method + "("):
		d.effects++
		d.associations = append(d.associations, association{method, c.this, c.arg(0), c.arg(1), c.place})
	case method == "removeAttribute" && d.byClass[owner] != nil:
		defined := d.byClass[owner]
		defined.attributes.set(spell(c.arg(0)), absent{})
		defined.keepsID = defined.keepsID && c.arg(0) != text("id")
	case method == "scope", method == "unscoped":
		return c.this
	}
	return nil
}

func (d *database) define(c *class, name, attributes, options value, place contract.Place) value {
	d.effects++
	if c == nil {
		c = &class{name: spell(name), scope: &scope{}}
		c.statics.set("name", name).set("prototype", &c.methods)
		c.scope.vars.set("super", &foreign{module: "sequelize", name: "Model"})
	}
	defined := &model{
		name: spellOr(name, c.name), class: c, attributes: (&object{}).merge(attributes), options: (&object{}).merge(options),
		place: place, keepsID: true, references: map[*class]string{},
	}
	// A loader and a direct call may both define it.
	if earlier, ok := option(&d.registry, defined.name).(*class); ok && d.byClass[earlier].place == place {
		d.byClass[c] = d.byClass[earlier]
		return c
	}
	c.statics.set("name", text(defined.name)).set("sequelize", d)
	d.models, d.byClass[c] = append(d.models, defined), defined
	d.registry.set(defined.name, c)
	return c
}

// declareClass turns the decorators of sequelize-typescript into a plain definition.
func (d *database) declareClass(c *class) {
	const library = "sequelize-typescript"
	declared, ok := d.classDecorators(c).find(library, "Table")
	if !ok {
		return
	}
	options := &object{}
	lineage, base := c.lineage()
	for _, owner := range slices.Backward(lineage) {
		inherited, _ := d.classDecorators(owner).find(library, "Table")
		options.merge(inherited.arg(0))
	}
	d.define(c, option(options, "modelName"), absent{}, options, declared.place)
	defined := d.byClass[c]
	defined.attributes.open = !isSequelize(base)
	for _, member := range c.allMembers() {
		attribute, isColumn := &object{}, false
		for _, applied := range d.memberDecorators(member) {
			if applied.module != library {
				continue
			}
			switch first := applied.arg(0); applied.name {
			case "Column":
				if isColumn = true; isSequelize(first) || isPrimitive(first) && !isAbsent(first) {
					attribute.set("type", first)
				} else {
					attribute.merge(first)
				}
			case "PrimaryKey":
				attribute.set("primaryKey", boolean(true))
			case "AllowNull":
				attribute.set("allowNull", boolean(first != boolean(false)))
			case "Unique":
				if isAbsent(first) {
					first = boolean(true)
				}
				attribute.set("unique", first)
			case "CreatedAt", "UpdatedAt", "DeletedAt":
				defined.options.set("timestamps", boolean(true)).set(strings.ToLower(applied.name[:1])+applied.name[1:], text(member.name))
				if applied.name == "DeletedAt" {
					defined.options.set("paranoid", boolean(true))
				}
			case "ForeignKey":
				if target, ok := d.resolved(first).(*class); ok && defined.references[target] == "" {
					defined.references[target] = member.name
				}
			case "BelongsTo", "HasOne", "HasMany", "BelongsToMany":
				d.associateMember(c, member.name, applied)
			}
		}
		if isColumn {
			attribute.set("family", text(familyOf(member.node)))
			defined.attributes.put(member.name, &slot{held: attribute, place: member.owner.scope.module.place(member.node)})
		}
	}
}

func (d *database) associateMember(c *class, name string, applied decorator) {
	options, positional := (&object{}).set("as", text(name)), []string{"foreignKey"}
	if applied.name == "BelongsToMany" {
		positional = []string{"through", "foreignKey", "otherKey"}
	}
	for i, key := range positional {
		if _, ok := applied.arg(i + 1).(*object); ok {
			options.merge(applied.arg(i + 1))
		} else if !isAbsent(applied.arg(i + 1)) {
			options.set(key, applied.arg(i+1))
		}
	}
	kind := strings.ToLower(applied.name[:1]) + applied.name[1:]
	d.associations = append(d.associations, association{kind, c, d.resolved(applied.arg(0)), options, applied.place})
}
