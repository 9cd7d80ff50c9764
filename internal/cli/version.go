package cli

import (
	"runtime/debug"

	"stockade.example/stockade/internal/scan/syntax/cst"
)

// version is the module version that the Go toolchain stamped on this binary:
// the commit's tag, or else its date and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// versionLine also says what this build lacks. Go leaves cgo out, without a word, when it finds no C compiler.
func versionLine() string {
	if !cst.Available {
		return version() + " (without cgo: scans no Python, JavaScript or TypeScript)"
	}
	return version()
}

func parsersCheck() doctorCheck {
	if !cst.Available {
		return doctorCheck{Code: "parsers", Status: doctorUnavailable, Detail: cst.ErrNoCgo.Error(), Remediation: cst.NoCgoFix}
	}
	return doctorCheck{Code: "parsers", Status: doctorOK, Detail: "Python, JavaScript, TypeScript and Go"}
}
