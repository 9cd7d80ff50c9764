// Package ca keeps the private certificate authority under which the proxy opens TLS.
package ca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/filelock"
)

// The files of an authority's folder.
const (
	// CertificateName is what clients are told to trust.
	CertificateName = "ca.crt"
	// KeyName holds the key, with a copy of the certificate so that the two are written as one.
	KeyName  = "ca.key"
	lockName = "ca.lock"
)

const (
	authorityLife = 10 * 365 * 24 * time.Hour
	leafLife      = 7 * 24 * time.Hour
	clockSlack    = time.Hour
	maxLeaves     = 1000
)

// An Authority is safe for concurrent use.
type Authority struct {
	// Path is that of the certificate.
	Path string

	root    tls.Certificate
	leafKey *ecdsa.PrivateKey
	mu      sync.Mutex
	leaves  map[string]*tls.Certificate
}

// Open returns the authority in a folder, making it if there is none.
func Open(dir string) (*Authority, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, lockName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	defer lock.Close() //nolint:errcheck // never written
	if err := filelock.Lock(lock, 10*time.Second); err != nil {
		return nil, err
	}
	keyPath := filepath.Join(dir, KeyName)
	both, err := os.ReadFile(keyPath)
	if errors.Is(err, fs.ErrNotExist) {
		if both, err = create(); err == nil {
			err = atomicfile.Write(keyPath, both, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	a := &Authority{Path: filepath.Join(dir, CertificateName), leaves: map[string]*tls.Certificate{}}
	if a.root, err = tls.X509KeyPair(both, both); err != nil || !a.root.Leaf.IsCA || time.Now().After(a.root.Leaf.NotAfter) {
		return nil, fmt.Errorf("%s is damaged or has expired; remove it, and a new authority will be made", keyPath)
	}
	if public, _ := os.ReadFile(a.Path); string(public) != string(a.PEM()) {
		if err := atomicfile.Write(a.Path, a.PEM(), 0o644); err != nil {
			return nil, err
		}
	}
	a.leafKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return a, err
}

func create() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// Two authorities with one name confuse a client that trusts both.
		Subject:   pkix.Name{CommonName: "Stockade local authority " + rand.Text()[:8]},
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().Add(authorityLife),
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, BasicConstraintsValid: true, IsCA: true, MaxPathLenZero: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return append(encode("CERTIFICATE", certificate), encode("PRIVATE KEY", private)...), err
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// PEM returns the authority's certificate.
func (a *Authority) PEM() []byte { return encode("CERTIFICATE", a.root.Leaf.Raw) }

// Leaf returns a certificate for one name or address. With no other name in
// it, a client cannot reuse the connection for another host.
func (a *Authority) Leaf(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if leaf := a.leaves[host]; leaf != nil && time.Until(leaf.Leaf.NotAfter) > leafLife/2 {
		return leaf, nil
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"Stockade"}},
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().Add(leafLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.root.Leaf, a.leafKey.Public(), a.root.PrivateKey)
	if err != nil {
		return nil, err
	}
	if len(a.leaves) >= maxLeaves {
		clear(a.leaves)
	}
	a.leaves[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey, Leaf: template}
	return a.leaves[host], nil
}
