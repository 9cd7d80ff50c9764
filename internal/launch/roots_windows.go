package launch

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func (r *Roots) addSystem() (found bool) {
	store, err := windows.CertOpenSystemStore(0, windows.StringToUTF16Ptr("ROOT"))
	if err != nil {
		return false
	}
	defer windows.CertCloseStore(store, 0) //nolint:errcheck // the handle is valid
	// Each call frees the certificate before, and the end of the list is an error.
	for c, err := windows.CertEnumCertificatesInStore(store, nil); err == nil; c, err = windows.CertEnumCertificatesInStore(store, c) {
		r.add(unsafe.Slice(c.EncodedCert, c.Length))
		found = true
	}
	return found
}
