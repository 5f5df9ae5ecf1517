package treesitter

import "lattice/judge/lang"

// Piece makes the node a part of a lang.Unit. leaves says of a node whether it
// ends a test early, and whether one below it could.
func (n *Node) Piece(leaves func(*Node) (does, mayBelow bool)) lang.Piece {
	piece := lang.Piece{Text: n.String(), Fingerprint: n.Fingerprint()}
	n.Walk(func(below *Node) bool {
		does, mayBelow := leaves(below)
		piece.Leaves = piece.Leaves || does
		return mayBelow
	})
	return piece
}
