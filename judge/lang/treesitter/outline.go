package treesitter

import "lattice/judge/lang"

// Outliner turns a tree into a lang.Outline. A language supplies Convert.
type Outliner struct {
	*lang.Outline
	// Convert returns nil for a node that the outline leaves out.
	Convert func(*Node) *lang.Term
}

// NewOutliner starts a file's outline, with its comments.
func NewOutliner(file *lang.File) *Outliner {
	o := &Outliner{Outline: lang.NewOutline(file)}
	for _, comment := range Of(file).Comments {
		o.Comments = append(o.Comments, lang.Remark{Text: comment.Text, Line: comment.Line})
	}
	return o
}

// Lower converts a node, which may be nil, and notes where it stands.
func (o *Outliner) Lower(n *Node) *lang.Term {
	if n == nil {
		return nil
	}
	term := o.Convert(n)
	if term != nil {
		term.Line, term.Source = n.Line, n.Text
	}
	return term
}

// LowerAll lowers each of the nodes.
func (o *Outliner) LowerAll(nodes ...*Node) []*lang.Term {
	var list []*lang.Term
	for _, node := range nodes {
		list = append(list, o.Lower(node))
	}
	return list
}
