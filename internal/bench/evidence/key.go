package evidence

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"stockade.example/stockade/internal/textfile"
)

// ReadPrivateKey reads an Ed25519 key in PKCS #8 PEM form.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	return readKey[ed25519.PrivateKey](path, "private", "openssl genpkey -algorithm ed25519 -out bench.key", x509.ParsePKCS8PrivateKey)
}

// ReadPublicKey reads an Ed25519 key in PKIX PEM form.
func ReadPublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey](path, "public", "openssl pkey -in bench.key -pubout -out bench.pub", x509.ParsePKIXPublicKey)
}

func readKey[K ed25519.PublicKey | ed25519.PrivateKey](path, half, recipe string, parse func([]byte) (any, error)) (K, error) {
	text, err := textfile.Read(path, 64<<10)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, err := parse(block.Bytes)
		if key, ok := parsed.(K); ok && err == nil {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 %s key in PEM form; make one with '%s'", path, half, recipe)
}
