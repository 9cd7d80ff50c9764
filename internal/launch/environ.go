// Package launch prepares an agent's surroundings: the variables that point its programs
// at a proxy, the roots that they trust, and the note by which its guards find one another.
package launch

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

var (
	// Programs disagree on case: curl reads http_proxy only in lower case.
	proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}
	// These beat the package managers' own files.
	managerVariables = []string{"npm_config_proxy", "npm_config_https_proxy", "PIP_PROXY"}
	bypassVariables  = []string{"NO_PROXY", "no_proxy", "npm_config_noproxy"}
	rootVariables    = []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "npm_config_cafile",
		"GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "DENO_CERT", "NIX_SSL_CERT_FILE",
	}
)

// Environ returns environ with the programs that it starts pointed at a proxy, and trusting a bundle of roots.
func Environ(environ []string, proxy, bundle string) []string {
	proxies := slices.Concat(proxyVariables, managerVariables)
	environ = Without(environ, slices.Concat(proxies, bypassVariables, rootVariables, []string{"NODE_USE_ENV_PROXY"})...)
	for _, name := range proxies {
		environ = append(environ, name+"="+proxy)
	}
	for _, name := range rootVariables {
		environ = append(environ, name+"="+bundle)
	}
	return append(environ, "NODE_USE_ENV_PROXY=1")
}

// Without returns environ less some variables, in any case, since Windows and npm ignore it.
func Without(environ []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	})
}

// InheritedProxy returns the name and value of the variable that names our own proxy, if one does.
func InheritedProxy() (name, value string) {
	for _, name := range proxyVariables {
		if value := os.Getenv(name); value != "" {
			return name, value
		}
	}
	return "", ""
}

// InheritedBypass returns the hosts that our own environment keeps from its proxy.
func InheritedBypass() string { return cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")) }

// Bypasses returns a test of whether a HOST:PORT is on loopback, or in a list such as NO_PROXY holds.
func Bypasses(list string) func(hostPort string) bool {
	choose := (&httpproxy.Config{HTTPSProxy: "any", NoProxy: list}).ProxyFunc()
	return func(hostPort string) bool {
		proxy, err := choose(&url.URL{Scheme: "https", Host: hostPort})
		return proxy == nil && err == nil
	}
}
