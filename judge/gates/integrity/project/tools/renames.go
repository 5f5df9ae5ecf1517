package tools

import (
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
)

// retiredLinters were removed from golangci-lint, or folded into others.
var retiredLinters = strings.Fields(`deadcode structcheck varcheck golint interfacer maligned scopelint ifshort nosnakecase exhaustivestruct execinquery
	exportloopref tenv gomnd goerr113 gas megacheck gosimple stylecheck typecheck vet vetshadow`)

// golangciV2 writes the choice of linters as the second version of the format does.
func golangciV2(settings *config.Value) *config.Value {
	linters := settings.Get("linters").Without("disable-all", "enable-all")
	for key, set := range map[string]string{"disable-all": "none", "enable-all": "all"} {
		if isOn(settings.Get("linters", key)) {
			linters.Fields["default"] = &config.Value{Text: set}
		}
	}
	enabled := slices.Concat(linters.Get("enable").Elements(), settings.Get("formatters", "enable").Elements())
	linters.Fields["enable"] = config.List(slices.DeleteFunc(enabled, func(name *config.Value) bool { return slices.Contains(retiredLinters, name.Text) })...)
	linters.Fields["settings"] = config.Merge(settings.Get("linters-settings"), linters.Get("settings").Without())
	modern := settings.Without("formatters", "linters-settings")
	modern.Fields["linters"] = linters
	return modern
}

// ruffFlat lifts the keys under lint, as ruff reads them in either place.
func ruffFlat(settings *config.Value) *config.Value {
	return config.Merge(settings.Without("lint"), settings.Get("lint"))
}
