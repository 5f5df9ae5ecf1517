package jsfacts

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

const environment = "process.env"

// preset is what a setting comes to when nobody sets it. It spells paths and
// names, and decides no condition: a feature that is off by default still exists.
type preset struct {
	text string
	// sample means that it only suggests a value, and so gives way to a default in the code.
	sample bool
}

// stands reports whether code that asks if the setting is set would find it so.
func (p *preset) stands() bool { return p != nil && p.text != "" && !p.sample }

// envFiles are in the order of their authority.
var envFiles = []string{".env", ".env.defaults", ".env.example", ".env.sample", ".env.template", ".env.dist", "env.example", "env-example", "example.env", "sample.env"}

// presetsIn reads the .env files of a folder, and those above it.
func (p *project) presetsIn(folder string) map[string]*preset {
	if p.presets[folder] != nil {
		return p.presets[folder]
	}
	found := map[string]*preset{}
	for _, name := range envFiles {
		if file := path.Join(folder, name); p.Files.ID(file) != "" {
			// Values that refer to others stay unknown, as expanding them has no bound.
			values, _ := godotenv.UnmarshalBytes(bytes.ReplaceAll(p.content(file), []byte("$"), []byte(hole)))
			for key, v := range values {
				if found[key] == nil && v != "" && len(v) <= maxText && !strings.Contains(v, hole) {
					found[key] = &preset{text: v, sample: name != ".env"}
				}
			}
		}
	}
	p.presets[folder] = found
	return found
}

// variableOf is an environment variable, as the code in a file finds it.
func (p *project) variableOf(file, name string) *foreign {
	variable := &foreign{name: environment + "." + name}
	for folder := file; variable.preset == nil && folder != path.Dir(folder); {
		folder = path.Dir(folder)
		variable.preset = p.presetsIn(folder)[name]
	}
	return variable
}

// isSetting holds for whatever comes from a library or a global.
func isSetting(v value) bool {
	_, ok := v.(*foreign)
	return ok
}

func presetOf(v value) *preset {
	if f, ok := v.(*foreign); ok {
		return f.preset
	}
	return nil
}

// isSwitch tells the default of a feature's flag from that of a path or name.
func isSwitch(v value) bool {
	t, ok := v.(text)
	return ok && slices.Contains([]string{"true", "false", "on", "off", "yes", "no", "0", "1"}, string(t))
}

// orDefault takes the default of a setting. Any other unknown value may well be a different text.
func orDefault(v, fallback value) value {
	switch given := presetOf(v); {
	case given.stands(), given != nil && isUnknown(fallback):
		return v
	case isSetting(v) && isSwitch(fallback):
		return presetTo(spell(fallback))
	case isSetting(v) && !isAbsent(fallback), !isPrimitive(fallback):
		return fallback
	}
	return v
}

func presetTo(s string) value {
	return &foreign{name: environment + ".", preset: &preset{text: s}}
}

// variableOrText joins the branches of a helper that gives a variable if it is set, and else a default.
func variableOrText(variable, fallback value) value {
	f, isForeign := variable.(*foreign)
	stated, isText := fallback.(text)
	switch {
	case !isForeign || !isText || !strings.HasPrefix(f.name, environment+".") || f.call != nil:
		return nil
	case f.preset.stands():
		return f
	case f.preset != nil && stated == "":
		// The helper may only be sparing its callers an undefined, and the sample may only be an example.
		return &foreign{name: f.name}
	}
	return presetTo(string(stated))
}

// presetMethod applies a method of strings to a setting, which stays one.
func (m *machine) presetMethod(of *foreign, name string) value {
	return builtin(func(c *call) value {
		result := m.invoke(m.textMember(text(of.preset.text), name), c)
		if changed, ok := result.(text); ok {
			return &foreign{name: of.name, preset: &preset{text: string(changed), sample: of.preset.sample}}
		} else if name == "startsWith" || name == "endsWith" {
			return result
		}
		return nil
	})
}

// result stands for what a library's function returns.
func (m *machine) result(f *foreign, c *call) value {
	result := f.extend("()")
	result.call = c
	// Schemas of settings, as in zod, Joi and envalid, state defaults.
	switch method := lastName(f.name); {
	case f.module == "env-schema":
		return m.schemaSettings(c.arg(0), c)
	case method == "default" && f.call != nil:
		result.fallback = c.arg(0)
	case !isAbsent(option(c.arg(0), "default")):
		result.fallback = option(c.arg(0), "default")
	case method == "object", method == "keys", method == "Object":
		result.fallback = m.defaultsOf(c.arg(0), c)
	case method == "cleanEnv":
		return m.defaultsOf(c.arg(1), c)
	case f.fallback == nil:
	case method == "parse":
		return f.fallback
	case method == "safeParse", method == "validate":
		return (&object{open: true}).set("data", f.fallback).set("value", f.fallback)
	}
	return result
}

// schemaSettings is what env-schema and @fastify/env make of their options.
func (m *machine) schemaSettings(options value, c *call) value {
	schema := option(options, "schema")
	if built, ok := schema.(*foreign); ok && built.fallback != nil {
		return built.fallback
	}
	if defaults := m.defaultsOf(option(schema, "properties"), c); defaults != nil {
		return defaults
	}
	return &foreign{name: environment, reader: c.place.File}
}

func (m *machine) defaultsOf(schema value, c *call) value {
	fields, ok := schema.(*object)
	if !ok {
		return nil
	}
	defaults := &object{open: true}
	for _, key := range fields.keys {
		var variable value = m.variableOf(c.place.File, key)
		stated := option(option(fields, key), "default")
		if field, ok := option(fields, key).(*foreign); ok && field.fallback != nil {
			stated = field.fallback
		}
		if _, isFlag := stated.(boolean); !isFlag {
			variable = orDefault(variable, stated)
		}
		defaults.set(key, variable)
	}
	return defaults
}
