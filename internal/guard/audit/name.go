package audit

import (
	"encoding/hex"
	"path/filepath"
)

// Name tells the log in dir from every other, by the start of its public key. It is "" if there is no log yet.
func Name(dir string) string {
	key, err := readPublicKey(filepath.Join(dir, publicKeyName))
	if err != nil {
		return ""
	}
	return hex.EncodeToString(key[:8])
}
