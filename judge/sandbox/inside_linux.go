package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The places that commands see. They never vary, so that build caches hit.
const (
	checkoutInside = "/lattice/checkout"
	scratchInside  = "/lattice/scratch"
	homeInside     = "/lattice/home"
	cachesInside   = "/lattice/cache"
	selfInside     = "/lattice/bin/lattice"
	trustInside    = "/lattice/trust"
)

// The user that commands see.
const (
	userName = "lattice"
	userID   = "1000"
	hostName = "sandbox"
)

// etcFiles stand in for the host's own, and for an image's.
func etcFiles(uid, gid string) map[string]string {
	return map[string]string{
		"passwd": "root:x:0:0::/root:/bin/false\n" +
			userName + ":x:" + uid + ":" + gid + ":Lattice:" + homeInside + ":/bin/bash\n" +
			"nobody:x:65534:65534::/nonexistent:/bin/false\n",
		"group":         "root:x:0:\n" + userName + ":x:" + gid + ":\nnogroup:x:65534:\n",
		"hosts":         "127.0.0.1 localhost\n127.0.1.1 " + hostName + "\n::1 localhost\n",
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	}
}

// offlineEnv makes package tools fail at once instead of retrying.
var offlineEnv = []string{"GOPROXY=off", "npm_config_offline=true", "PIP_NO_INDEX=1", "CARGO_NET_OFFLINE=true", "MAVEN_ARGS=--offline"}

func proxyEnv(address string) []string {
	host, port, _ := strings.Cut(address, ":")
	// Java reads none of the usual variables, and Maven heeds Java's settings only when told to.
	java := fmt.Sprintf("JAVA_TOOL_OPTIONS=-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s "+
		"-Dhttp.nonProxyHosts= -Daether.connector.http.useSystemProperties=true", host, port)
	// Npm retries each request in silence, even for a bad certificate, and by default waits 70 s on each.
	return append(assign("http://"+address, "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), java,
		"npm_config_fetch_retry_mintimeout=1000", "npm_config_fetch_retry_maxtimeout=4000")
}

func assign(value string, names ...string) []string {
	var env []string
	for _, name := range names {
		env = append(env, name+"="+value)
	}
	return env
}

func environment(path []string, trust []trustFile, extra map[string]string) []string {
	env := []string{
		"PATH=" + strings.Join(path, ":"),
		"HOME=" + homeInside,
		"PWD=" + checkoutInside,
		"USER=" + userName,
		"LOGNAME=" + userName,
		"SHELL=/bin/bash",
		"LANG=C.UTF-8",
		"CI=true",
		"GOCACHE=" + cachesInside + "/" + goBuildCache,
		"GOMODCACHE=" + cachesInside + "/" + goModCache,
		"XDG_CACHE_HOME=" + cachesInside + "/" + commonCache,
		"npm_config_cache=" + cachesInside + "/" + commonCache + "/npm",
		"CARGO_HOME=" + cachesInside + "/" + commonCache + "/cargo",
		"GRADLE_USER_HOME=" + cachesInside + "/" + commonCache + "/gradle",
		"MAVEN_USER_HOME=" + cachesInside + "/" + commonCache + "/maven",
		"MAVEN_OPTS=-Dmaven.repo.local=" + cachesInside + "/" + commonCache + "/maven/repository",
		// Logs in the cache would make every base run publish a new shared layer.
		"npm_config_logs_dir=" + homeInside + "/.npm/_logs",
		"npm_config_update_notifier=false",
		"PIP_DISABLE_PIP_VERSION_CHECK=1",
	}
	for _, file := range trust {
		env = append(env, assign(file.inside, file.variables...)...)
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		env = append(env, name+"="+extra[name])
	}
	return mergeEnv(env)
}
