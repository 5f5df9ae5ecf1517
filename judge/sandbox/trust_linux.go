package sandbox

import (
	"os"
	"slices"
	"strings"
)

const nodeTrustVar = "NODE_EXTRA_CA_CERTS"

// systemBundles are where distributions keep the certificates that the host trusts.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}

// trustFile is a bundle of CA certificates that the judge's environment names.
type trustFile struct {
	host, inside string
	variables    []string
}

func findTrustFiles() []trustFile {
	var files []trustFile
	for _, variables := range [][]string{
		{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "REQUESTS_CA_BUNDLE"},
		{nodeTrustVar},
	} {
		if path := regularFile(os.Getenv(variables[0])); path != "" {
			files = append(files, trustFile{path, trustInside + "/" + strings.ToLower(variables[0]) + ".pem", variables})
		}
	}
	return files
}

// regularFile resolves a path, and is empty unless that leads to a file.
func regularFile(name string) string {
	// An empty name resolves to the working folder.
	if path, err := realPath(name); err == nil && !isDir(path) {
		return path
	}
	return ""
}

// nodeTrust has Node trust what other programs do, as it reads no store but its
// own. It is for commands that fetch, since a bundle slows each start of Node.
// The system's bundle may be "".
func nodeTrust(env []string, trust []trustFile, systemBundle string) []string {
	switch {
	case slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, nodeTrustVar+"=") }):
		return nil
	case len(trust) > 0:
		return assign(trust[0].inside, nodeTrustVar)
	case systemBundle != "":
		return assign(systemBundle, nodeTrustVar)
	}
	return nil
}

func (e *exposure) systemBundle() string {
	for _, bundle := range systemBundles {
		if path := regularFile(bundle); path != "" && e.shows(path) {
			return path
		}
	}
	return ""
}
