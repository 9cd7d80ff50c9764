package audit

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/filelock"
)

// A headError means that the head was tampered with, not that reading failed.
type headError string

func (e headError) Error() string { return headName + " " + string(e) }

// writeHead signs the claim that the log reaches at least as far as at.
func writeHead(dir string, at link, key ed25519.PrivateKey) error {
	line, _ := appendLine(nil, at, typeHead, nil, key)
	return atomicfile.Write(filepath.Join(dir, headName), line, 0o600)
}

// readHead returns the link that dir's head names. If the head is missing or
// forged, the link is nil and the error a headError.
func readHead(dir string, key ed25519.PublicKey) (*link, error) {
	line, err := readSmall(filepath.Join(dir, headName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, headError("is missing, so the log may have been cut short: it belongs beside the log")
	}
	if err != nil {
		return nil, err
	}
	line = bytes.TrimRight(line, "\r\n")
	e, err := parseLine(line)
	signed := err == nil && e.signedBy(key, line)
	if signed && e.Version > version {
		return nil, versionError(dir, e.Version)
	}
	if !signed || e.Type != typeHead {
		return nil, headError("is not signed by this key: it was edited, or the key is another log's")
	}
	at := e.follows()
	return &at, nil
}

// headIfValid is readHead for writers. They carry on past tampering, which
// their next checkpoint records, so that damage to the log cannot stop the guard.
func headIfValid(dir string, key ed25519.PrivateKey) (*link, error) {
	head, err := readHead(dir, key.Public().(ed25519.PublicKey))
	if _, tampered := errors.AsType[headError](err); tampered {
		return nil, nil
	}
	return head, err
}

var errSignerBusy = errors.New("the last records are unsigned, because another process is signing and may be suspended")

// lockSigner makes processes take turns at signing, so that the head only
// moves forward. It locks the key, which unlike the head is never replaced.
func lockSigner(dir string, patience time.Duration) (release func(), err error) {
	f, err := os.Open(filepath.Join(dir, keyName))
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil // for loadKey to make or report
	}
	if err != nil {
		return nil, err
	}
	release = func() { _ = f.Close() }
	if err = filelock.Lock(f, patience); err == nil {
		return release, nil
	}
	release()
	if errors.Is(err, filelock.ErrBusy) {
		err = errSignerBusy
	}
	return nil, err
}
