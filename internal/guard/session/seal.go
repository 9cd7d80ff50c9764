package session

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/store"
)

// sealedVersion is the first byte of whatever is sealed. It covers how fingerprints are made, too.
const sealedVersion = 1

// lenient lets hostile traffic be sealed, rather than fail to be.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A seal encrypts entries. The fingerprints of four characters would otherwise
// fall to counting, as any simple cipher does, with no need of the key.
type seal struct{ cipher.AEAD }

func newSeal(key [32]byte) seal {
	// Neither fails with a key of this size.
	block, _ := aes.NewCipher(key[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return seal{aead}
}

func sealed[T any](s seal, e T) ([]byte, error) {
	plain, err := json.Marshal(e, lenient)
	return s.Seal([]byte{sealedVersion}, nil, plain, nil), err
}

func unsealed[T any](s seal, data []byte) (e T, err error) {
	if len(data) > 0 && data[0] != sealedVersion {
		return e, fmt.Errorf("the session has an entry of version %d, and this Stockade reads %d; upgrade Stockade", data[0], sealedVersion)
	}
	plain, err := s.Open(nil, nil, data[min(1, len(data)):], nil)
	if err != nil || json.Unmarshal(plain, &e, lenient) != nil {
		return e, errors.New("the session's record in the store is damaged; start a new session")
	}
	return e, nil
}

// Seal encrypts a record that belongs to no one session, under a key for that use alone.
func Seal(key store.Key, use string, record any) ([]byte, error) {
	return sealed(newSeal(derive(key, use, "")), record)
}

// Unseal undoes Seal.
func Unseal[T any](key store.Key, use string, data []byte) (T, error) {
	return unsealed[T](newSeal(derive(key, use, "")), data)
}
