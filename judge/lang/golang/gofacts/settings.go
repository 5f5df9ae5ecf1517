package gofacts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/lang"
	"lattice/judge/lang/names"
)

// maxSettingsBytes is the size of the largest configuration file that is read.
const maxSettingsBytes = 256 << 10

// configured is the value that the commit's configuration files give a key,
// which is its section and name with a dot between. It is empty when they have
// the section without the key, and a bare setting when they have neither, or disagree.
func (p *project) configured(key string) value {
	if p.settings == nil {
		p.settings = map[string][]string{}
		for _, name := range p.source.Paths() {
			if !isConfiguration(name) {
				continue
			}
			var root yaml.Node
			if content, err := p.source.Read(name); err == nil && len(content) <= maxSettingsBytes && yaml.Unmarshal(content, &root) == nil && len(root.Content) > 0 {
				p.collectSettings("", root.Content[0])
			}
		}
	}
	key = settingKey(key)
	section, _, _ := strings.Cut(key, ".")
	switch values := p.settings[key]; {
	case len(values) == 1 && !strings.Contains(values[0], "$"):
		return text{head: values[0], preset: true}
	case values == nil && section != "" && p.settings[section] != nil:
		return text{preset: true}
	}
	return setting{}
}

func isConfiguration(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) && !lang.Incidental(name) && !lang.InTestFolder(name) &&
		!strings.HasPrefix(name, ".") && names.HasWord(name, "config configs conf settings application etc") && !names.HasWord(name, "test")
}

func (p *project) collectSettings(section string, node *yaml.Node) {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		name, given := node.Content[i].Value, node.Content[i+1]
		if key := settingKey(section + "." + name); given.Kind == yaml.ScalarNode && !slices.Contains(p.settings[key], given.Value) {
			p.settings[key] = append(p.settings[key], given.Value)
			p.settings[key[:strings.Index(key, ".")]] = []string{}
		}
		p.collectSettings(name, given)
	}
}

var keySpelling = strings.NewReplacer("_", "", "-", "")

// settingKey keeps the last two parts of a key, spelled plainly.
func settingKey(key string) string {
	parts := strings.Split("."+keySpelling.Replace(strings.ToLower(key)), ".")
	return strings.Join(parts[len(parts)-2:], ".")
}

// settingName is a field's key in a configuration file.
func settingName(f field) string {
	name, _, _ := strings.Cut(cmp.Or(f.tag.Get("mapstructure"), f.tag.Get("yaml"), f.tag.Get("koanf"), f.tag.Get("json")), ",")
	return cmp.Or(name, f.name)
}

// unseenField is a field that a decoder or an injector may have filled.
func (m *machine) unseenField(o *object, f field, home *scope) value {
	t := m.typeOf(f.expr, home)
	key := o.section + "." + settingName(f)
	switch under := m.underlying(t); {
	case under.path == "" && under.name == "string" && (!o.assumed || f.tag != "" || o.section != ""):
		preset := cmp.Or(f.tag.Get("default"), f.tag.Get("envDefault"), f.tag.Get("env-default"))
		if configured := m.configured(key); preset == "" || asText(configured).head != "" {
			return configured
		}
		return exactly(preset)
	case under.path == "" && under.name == "bool" && m.configured(key) == text{head: "true", preset: true}:
		return setting{on: true}
	}
	v := cmp.Or(m.inject(t), m.assume(t))
	if inner, ok := v.(*object); ok && inner.assumed {
		if inner.section = settingName(f); f.embedded {
			inner.section = o.section
		}
	}
	return v
}

// unseal allows for a decoder's filling a struct.
func (o *object) unseal(depth int) {
	if o.open || depth == 0 {
		return
	}
	o.open = true
	for name, c := range o.fields {
		if inner, ok := c.value.(*object); ok && !inner.open {
			inner.section = name
			inner.unseal(depth - 1)
		} else if c.value == (text{}) && !c.stated {
			delete(o.fields, name)
		}
	}
}
