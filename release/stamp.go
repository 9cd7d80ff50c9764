package main

import (
	"debug/buildinfo"
	"errors"
	"time"
)

// A stamp is what Go recorded in a binary. An archive takes its name and dates
// from it, and so cannot disagree with --version.
type stamp struct {
	version, goVersion string
	committed          time.Time
}

func readStamp(binary string) (stamp, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return stamp{}, err
	}
	return stampOf(info)
}

// stampOf refuses a binary that is not fit for release.
func stampOf(info *buildinfo.BuildInfo) (stamp, error) {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	if settings["CGO_ENABLED"] != "1" {
		return stamp{}, errors.New("the binary was built without cgo, so it could not scan Python, JavaScript or TypeScript; build it with a C compiler")
	}
	committed, err := time.Parse(time.RFC3339, settings["vcs.time"])
	if err != nil || info.Main.Version == "(devel)" {
		return stamp{}, errors.New("the binary has no version; build it in a git clone, with git on PATH")
	}
	return stamp{info.Main.Version, info.GoVersion, committed.UTC()}, nil
}
