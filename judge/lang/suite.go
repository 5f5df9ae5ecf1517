package lang

import "lattice/judge/lang/suite/term"

// Suite is what a language tells of what its tests check.
type Suite struct {
	// Lower restates a file as a Block, in terms that all languages share.
	Lower func(file *File) *term.Term
	// Interpret restates an evaluated call to a test framework as an Assert,
	// Skip, Quiet, Mock, Test, Group, Hook or Loop. For any other it returns nil.
	Interpret func(call *term.Term) *term.Term
	// Dormant says why the runner would pass over a file, or is empty.
	Dormant func(file *File) string
	// Imported lists the files that an import of a module may mean.
	Imported func(src Source, from, module string) []string
	// Shared lists the files whose names a file sees without importing them.
	Shared func(src Source, file string) []string
	// Discovers is true when a name alone makes a function a test.
	Discovers bool
}

// Unit is a declaration of test code in a language that has no Suite.
type Unit struct {
	// Names are outermost first.
	Names []string
	Line  int
	// Runs is true for what the runner finds by itself, such as a test or a
	// hook. The rest is there only for the code that names it.
	Runs bool
	// Module names the unit that another file must have for this one's file to be built, if any.
	Module string
	// Marks are the annotations, on it and around it, that bear on whether and how it runs.
	Marks []Piece
	// Steps are its statements, or the rows of its table.
	Steps []Piece
}

// Piece is a part of a Unit.
type Piece struct {
	Text, Fingerprint string
	// Leaves is true for a step that can end a test early without failing it.
	Leaves bool
}
