//go:build unix

package launch

import "slices"

// Where Debian, Fedora, SUSE, and then Alpine, macOS and the BSDs keep their bundles.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
	"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", "/usr/local/etc/ssl/cert.pem",
}

func (r *Roots) addSystem() bool {
	return slices.ContainsFunc(systemBundles, func(path string) bool { return r.AddFile(path) == nil })
}
