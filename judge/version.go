package judge

import "runtime/debug"

// release is the tag, which the linker sets in a release build.
var release string

// Version is the release, or else the module version that Go stamped on this
// program, which names the commit in a build from a checkout.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
