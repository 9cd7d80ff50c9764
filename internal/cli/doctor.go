package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/safetext"
)

// A diagnosis has the members and statuses of agent-egress-bench's doctor, and some more.
type diagnosis struct {
	SchemaVersion int           `json:"schema_version"`
	Ready         bool          `json:"ready"`
	Sealed        bool          `json:"sealed"`
	LandlockABI   int           `json:"landlock_abi"`
	Checks        []doctorCheck `json:"checks"`
	Servers       serverCensus  `json:"servers"`
}

type doctorCheck struct {
	Code        string       `json:"code"`
	Status      doctorStatus `json:"status"`
	Required    bool         `json:"required"`
	Detail      string       `json:"detail"`
	Remediation string       `json:"remediation"`
}

type doctorStatus string

const (
	doctorOK          doctorStatus = "ok"
	doctorUnsupported doctorStatus = "unsupported"
	doctorUnavailable doctorStatus = "unavailable"
	doctorUnknown     doctorStatus = "unknown"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine can run, and which servers are unguarded",
		Long: `Say what this machine can run, how to fix the rest, and which of your clients' servers are unguarded. Nothing is stored.

The exit status is 0 if the guard and the bench can run, even with no seal, and 1 if not.`,
		Example: "  stockade doctor\n  stockade doctor --json | jq -e .sealed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := diagnose()
			if asJSON {
				out := json.NewEncoder(cmd.OutOrStdout())
				out.SetIndent("", "  ")
				if err := out.Encode(d); err != nil {
					return err
				}
			} else {
				d.print(cmd.OutOrStdout())
			}
			if !d.Ready {
				return errFound
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func diagnose() diagnosis {
	self, trial := os.Executable()
	if trial == nil {
		trial = sealAvailable(self)
	}
	abi, landlock := seal.LandlockABI()
	state, stateErr := home.Dir()
	if stateErr == nil {
		stateErr = tryWriting(nearestExisting(state))
	}
	checks := append(sealChecks(trial, abi, landlock),
		requiredCheck("loopback", "127.0.0.1", tryLoopback(), "bring the loopback interface up, and let programs listen and connect on it"),
		requiredCheck("temp_folder", os.TempDir(), tryWriting(os.TempDir()), "set TMPDIR (TMP on Windows) to a folder that you can write in"),
		requiredCheck("state_folder", state, stateErr, "set "+home.Variable+" to a folder that you can write in"),
		parsersCheck(),
	)
	ready := !slices.ContainsFunc(checks, func(c doctorCheck) bool { return c.Required && c.Status != doctorOK })
	return diagnosis{SchemaVersion: 1, Ready: ready, Sealed: trial == nil, LandlockABI: abi, Checks: checks, Servers: takeCensus()}
}

// sealChecks reads the trial, which used the parts in order and stopped at the
// first that was missing. The kernel can be asked about the last two directly.
func sealChecks(trial error, abi int, landlock error) (checks []doctorCheck) {
	missing, explained := errors.AsType[*seal.Error](trial)
	reached := trial == nil || explained
	for _, p := range []struct {
		part   seal.Part
		detail string
		asked  bool
		answer error
	}{
		{seal.Platform, runtime.GOOS + "/" + runtime.GOARCH, true, nil},
		{part: seal.UserNamespaces},
		{part: seal.NetworkNamespace},
		{part: seal.Mounts},
		{seal.Landlock, fmt.Sprintf("ABI %d", abi), true, landlock},
		{seal.Seccomp, "", true, seal.HasSeccomp()},
	} {
		c := doctorCheck{Code: string(p.part), Status: doctorOK, Detail: p.detail}
		fault, _ := errors.AsType[*seal.Error](p.answer)
		if explained && missing.Part == p.part {
			fault, reached = missing, false
		}
		switch {
		case explained && missing.Part == seal.Platform:
			c.Status, c.Detail = doctorUnsupported, "needs Linux"
			if p.part == seal.Platform {
				c.Detail, c.Remediation = missing.Cause, missing.Fix
			}
		case fault != nil:
			c.Status, c.Detail, c.Remediation = doctorUnavailable, fault.Cause, fault.Fix
		case !reached && !p.asked:
			c.Status, c.Detail = doctorUnknown, "not tried"
		}
		checks = append(checks, c)
	}
	whole := doctorCheck{Code: "seal", Status: doctorOK, Detail: "made one, and ran a confined program in it"}
	switch {
	case explained:
		whole.Status, whole.Detail = doctorUnavailable, "needs "+string(missing.Part)
	case trial != nil:
		whole.Status, whole.Detail = doctorUnavailable, trial.Error()
	}
	return append(checks, whole)
}

func requiredCheck(code, detail string, err error, fix string) doctorCheck {
	if err != nil {
		return doctorCheck{Code: code, Status: doctorUnavailable, Required: true, Detail: err.Error(), Remediation: fix}
	}
	return doctorCheck{Code: code, Status: doctorOK, Required: true, Detail: detail}
}

// tryLoopback also connects, because listening can succeed on an interface that is down.
func tryLoopback() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // nothing was sent
	conn, err := net.DialTimeout("tcp", listener.Addr().String(), 5*time.Second)
	if err != nil {
		return err
	}
	return conn.Close()
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".stockade-doctor-")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the file's random name would only distract
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// nearestExisting returns dir, or the folder in which making it would begin.
func nearestExisting(dir string) string {
	for {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

func (d diagnosis) print(w io.Writer) {
	for _, c := range d.Checks {
		line := fmt.Sprintf("%-12s %s", c.Status, c.Code)
		if c.Detail != "" {
			line = fmt.Sprintf("%-31s %s", line, safetext.Line(c.Detail))
		}
		fmt.Fprintln(w, line)
		if c.Remediation != "" {
			fmt.Fprintf(w, "%12s fix: %s\n", "", safetext.Line(c.Remediation))
		}
	}
	d.Servers.print(w)
	switch {
	case !d.Ready:
		fmt.Fprintln(w, "\nNot ready: Stockade needs loopback, a temporary folder and a state folder.")
	case d.Sealed:
		fmt.Fprintln(w, "\nReady: the bench can run every case, for every target, in a seal.")
	default:
		fmt.Fprintln(w, "\nReady, with no seal: the bench still runs MCP cases for every target, and HTTP cases for Stockade.")
		fmt.Fprintln(w, "Other targets' HTTP cases are reported unreachable. The guard itself needs no seal.")
	}
}

const sealTrial = "seal-trial"

// sealAvailable says why this machine cannot make a seal, given the path of this program.
func sealAvailable(self string) error { return seal.Available([]string{self, sealTrial}) }

func sealTrialCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sealTrial,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return seal.Trial(cmd.OutOrStdout(), []string{self, "--version"})
		},
	}
}
