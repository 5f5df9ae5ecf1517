package lang

// Code is what a language tells of its production code.
type Code struct{}
