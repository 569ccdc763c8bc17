package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"localterm/registry/atomicfile"
	"localterm/registry/plaintext"
)

// StoredToken reads the owner's token. It is "" if there is none yet.
func (h Home) StoredToken() (string, error) {
	data, err := os.ReadFile(h.Path("token"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the owner's token: %w", err)
	}
	return strings.TrimSpace(plaintext.Decode(string(data))), nil
}

// Token is the owner's token, which is made at first use, or anew with rotate.
func (h Home) Token(rotate bool) (token string, err error) {
	token, err = h.StoredToken()
	if token != "" && !rotate {
		return token, nil
	}
	if err := h.Create(); err != nil {
		return "", err
	}
	err = WithLock(h.Path(configLock), func() error {
		token, err = h.StoredToken() // another process may have made one meanwhile
		if !rotate && (err != nil || token != "") {
			return err
		}
		token = NewToken() + NewToken()
		return atomicfile.Replace(h.Path("token"), []byte(token))
	})
	return token, err
}
