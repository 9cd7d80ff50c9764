package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"stockade.example/stockade/internal/bench/scanners"
	"stockade.example/stockade/internal/safetext"
)

// listScanners starts none of them.
func listScanners(w io.Writer, names []string) error {
	adapters, err := namedScanners(names)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "scanner\tinstalled\toffline\tchecked against real output\tinstall with")
	for _, a := range adapters {
		installed, offline, checked := "yes", "yes", "no"
		if _, err := a.Locate(); errors.Is(err, scanners.ErrNotInstalled) {
			installed = "no"
		} else if err != nil {
			installed = "yes, but " + err.Error()
		}
		if a.Network {
			offline = "no"
		}
		if a.Name == "stockade" {
			checked = "yes, this version"
		} else if a.Checked != "" {
			checked = "yes, " + a.Checked
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", a.Name, safetext.Line(installed), offline, safetext.Line(checked), safetext.Line(cmp.Or(a.Install, "-")))
	}
	return table.Flush()
}
