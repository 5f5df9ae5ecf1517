//go:build !linux

package sandbox

func playPart() {}
