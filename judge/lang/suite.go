package lang

// Suite is what a language tells of what its tests check.
type Suite struct{}
