package audit

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/textfile"
)

// loadKey returns dir's signing key, making one if nothing was ever logged. The
// caller holds the log's lock, so only one process makes it.
func loadKey(dir string, newestIsEmpty bool) (ed25519.PrivateKey, error) {
	key, err := readKey[ed25519.PrivateKey](filepath.Join(dir, keyName), "private", x509.ParsePKCS8PrivateKey)
	if errors.Is(err, fs.ErrNotExist) && newestIsEmpty {
		if rotated, err := listRotated(dir); err == nil && len(rotated) == 0 {
			return createKey(dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; restore the key, or move %s aside to start a new log", err, dir)
	}
	return key, nil
}

// createKey writes the private key last, so a crash part-way starts over, and
// a key with no head beside it always means that the head was removed.
func createKey(dir string) (ed25519.PrivateKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(publicErr, privateErr); err != nil {
		return nil, err
	}
	if err := writePEM(filepath.Join(dir, publicKeyName), "PUBLIC KEY", publicDER); err != nil {
		return nil, err
	}
	if err := writeHead(dir, link{}, private); err != nil {
		return nil, err
	}
	return private, writePEM(filepath.Join(dir, keyName), "PRIVATE KEY", privateDER)
}

func writePEM(path, label string, der []byte) error {
	return atomicfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}), 0o600)
}

func readPublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey](path, "public", x509.ParsePKIXPublicKey)
}

func readKey[K ed25519.PublicKey | ed25519.PrivateKey](path, half string, parse func([]byte) (any, error)) (K, error) {
	text, err := readSmall(path)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, err := parse(block.Bytes)
		if key, ok := parsed.(K); ok && err == nil {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 %s key in PEM form", path, half)
}

// readSmall reads the start of a file, which is all of any valid key or head.
func readSmall(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(textfile.NewReader(f), 4096))
}
