package manifest

// The keys of a manifest. The parser checks a file against this description,
// and Schema publishes it.
var (
	languageShape = text("go, python, node, java or rust. Any other gets its commands run.")
	timeoutShape  = text("A length of time such as 90s or 20m, or a number of seconds.").typed("number").matching(`^([0-9.]+|([0-9.]+([nuµmNUM]?[sS]|[mMhH]))+)$`)
	setupShape    = oneOrList("A command or a list of commands that fetch dependencies, or off. Only these reach a registry.")
	commandsShape = mapping("Scripts, used in steps as ${commands.NAME}.", keys{
		"build":            text("Compiles the code."),
		"lint":             text("Runs the linters."),
		"test":             text("Runs the tests once, without watching."),
		"integration_test": text("Runs the integration tests."),
	}).withOthers(text("A script for a step in pipeline.steps."))
	toolShape = mapping("", keys{"name": text("The tool's name."), "check": text("A command that succeeds when it is installed.")})

	serviceShape = mapping("", keys{
		"name":       text("The service's name."),
		"start":      text("A command that runs it, in the foreground or as a daemon."),
		"health":     text("A command that succeeds once it is ready."),
		"post_start": oneOrList("Commands to run once it is ready, such as migrations."),
		"timeout":    timeoutShape,
	})

	stepShape = mapping("", keys{
		"name":      text("The step's name. With no run, the name of a built-in gate."),
		"run":       text("A script for bash -c. One that uses a project's command runs in each project that has it."),
		"skip_when": text("no_spec, no_code or no_integration."),
		"timeout":   timeoutShape,
		"protocol":  text("With lattice, exit 2 asks for a person.").oneOf("lattice"),
	}).requiring("name")

	projectShape = mapping("", keys{
		"name":       text("Names its steps, as in api/unit-test. Default: the folder's name.").matching(projectName),
		"dir":        text(`Its folder, where its commands run. "." is the repository's root.`),
		"language":   languageShape,
		"commands":   commandsShape,
		"depends_on": listOf("Projects whose changes affect this one, beside those that Lattice detects.", text("")),
		"watches":    listOf("Globs of other files that affect it, from the repository's root.", text("")),
		"setup":      setupShape,
	}).requiring("dir", "commands").closed()

	reviewerKeys = mapping("", keys{"run": text("A script for bash -c."), "timeout": timeoutShape}).requiring("run").closed()

	levelShape = text("How much a step, gate or rule counts.").oneOf(string(Block), string(Warn), string(Off), strict)
	judgeShape = mapping("Settings, projects, and the level of any step, gate or rule.", keys{
		"checks":                 text("per-gate adds a check run for each step.").oneOf("single", "per-gate"),
		"self_approval":          text("Lets an author with write access approve their own pull request.").typed("boolean"),
		"timeout":                timeoutShape,
		"proof_budget":           timeoutShape,
		"max_lines_without_spec": text("Past this many changed lines of production code, a change needs a spec or a person.").typed("integer"),
		"max_retries":            text("How many pushes may keep a failure before a person is called. Default: 3.").typed("integer"),
		"reviewer":               reviewerKeys.orText("A command that reads a review package and prints a review summary, or off. It can never grant a pass."),
		"setup":                  setupShape,
		"image":                  text("The toolchain image that the sandbox runs commands in. The operator must allow it."),
		"projects":               listOf("Folders with commands of their own. Only those that a change affects are run.", projectShape),
	}).withOthers(levelShape)

	rootShape = mapping("The rules by which Lattice judges a repository's pull requests.", keys{
		"project": mapping("", keys{"name": text("Shown in reports."), "language": languageShape}),
		"tools": mapping("", keys{
			"required": listOf("Programs without which bootstrap fails.", toolShape),
			"optional": listOf("Programs that bootstrap only looks for.", toolShape),
		}),
		"services": mapping("", keys{
			"local": listOf("Servers that are started for the commands.", serviceShape),
			"test":  listOf("Servers that bootstrap.sh test checks, and nothing starts.", serviceShape),
		}),
		"commands": commandsShape,
		"specs": mapping("", keys{
			"dir":               text("Where specs live, as ID/spec.md. Default: lattice/specs."),
			"active":            text("A spec, by id or path, that every pull request names."),
			"paths":             listOf("Globs of spec files in other places.", text("")),
			"required_sections": listOf("Headings that spec-lint demands.", text("")),
			"risk_categories":   listOf("Risks that every spec must address.", text("")),
			"required_for":      listOf("Globs. A change to a matching file needs a spec.", text("")),
		}),
		"drift": mapping("", keys{
			"routes": mapping("", keys{"openapi": oneOrList("OpenAPI files whose routes bind as an implemented spec's do.")}),
			"plugins": listOf("Commands that look for drift. Exit 0 passes, 1 is drift, and 2 asks for a person.",
				mapping("", keys{"name": text("The plugin's name."), "run": text("A script for bash -c."), "timeout": timeoutShape}).requiring("name", "run")),
		}),
		"context": mapping("", keys{
			"knowledge": mapping("", keys{"dir": text("The pages that specs cite. Default: lattice/context/knowledge.")}),
			"central": mapping("", keys{
				"repo":      text("The git repository that lattice context sync reads, and lattice learn promote --central proposes lessons to."),
				"cache_dir": text("Where lattice context sync keeps its copy. Default: lattice/context/.central."),
				"mode":      text("read-only or read-write. lattice context sync only reads, in either."),
				"conflict":  text("Which of two pages of one name counts: project-wins (the default), central-wins, or fail to refuse the sync."),
			}),
		}),
		"pipeline": mapping("", keys{
			"steps":                   listOf("The steps, in order.", stepShape),
			"failure_categories_file": text("The rules that classify failures. Default: " + DefaultCategoriesFile + "."),
		}),
		"judge": judgeShape,
	})
)
