package clients

import (
	"stockade.example/stockade/internal/clientconfig"
)

// PlanInstall sets what each file will be with w in front of its servers. If w names no
// policy, wrapped servers keep theirs, and new ones get the policy that all of those share.
func PlanInstall(files []*File, w clientconfig.Wrapper, backups Backups) {
	for _, f := range files {
		if f.Err == nil {
			f.After, f.Err = f.Before.Wrap(w, clientconfig.Defaults{Policy: sharedPolicy(files, f), Home: backups.stateFolder()})
		}
	}
}

// sharedPolicy looks at the user's files and at one more. Anyone may have written a project's, so its policy does not spread.
func sharedPolicy(files []*File, also *File) string {
	policies, last := map[string]bool{}, ""
	for _, f := range files {
		if f.Err == nil && (!f.Project || f == also) {
			for _, w := range wrappers(f.Before) {
				policies[w.Policy], last = true, w.Policy
			}
		}
	}
	if len(policies) > 1 {
		return ""
	}
	return last
}

func wrappers(d *clientconfig.Document) (all []clientconfig.Wrapper) {
	for _, s := range d.Servers {
		if w, ok := s.Wrapper(); ok {
			all = append(all, w)
		}
	}
	return all
}

// PlanUninstall sets what each file will be without the guard.
func PlanUninstall(files []*File, backups Backups) {
	for _, f := range files {
		if f.Err == nil {
			f.After, f.Err = backups.unwrap(f)
		}
	}
}

// Apply writes the file as planned, after a backup if it is to have wrapped servers. A failure is left in Err.
func (f *File) Apply(backups Backups) {
	if len(wrappers(f.After)) > 0 {
		if _, f.Err = f.verify(); f.Err == nil {
			f.Err = backups.save(f)
		}
	}
	if f.Err == nil {
		f.Err = f.write()
	}
}
