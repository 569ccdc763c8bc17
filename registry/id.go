package registry

import (
	cryptorand "crypto/rand"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"
)

const (
	adjectives = "amber bold brisk calm clever cosmic crisp dapper dusty eager early fancy fleet gentle glad golden " +
		"hardy hazy icy ivory jade jolly keen kind lively lucky mellow misty nimble noble olive open " +
		"plucky proud quick quiet rapid rosy silver sunny tidy true upbeat urban vivid warm witty young zesty"
	nouns = "acorn aspen badger birch brook cedar comet crane delta dune ember falcon fern finch glade grove " +
		"harbor heron iris island juniper kestrel lark lotus maple meadow newt oak orchid otter pebble pine " +
		"quail raven reef robin sparrow spruce thistle tulip valley walnut willow wren yarrow zephyr"
)

// MaxNameBytes limits a session's name.
const MaxNameBytes = 4096

func newID() string {
	pick := func(list string) string {
		words := strings.Fields(list)
		return words[rand.IntN(len(words))]
	}
	return fmt.Sprintf("%s-%s-%04x", pick(adjectives), pick(nouns), rand.IntN(1<<16))
}

// NewToken returns 128 random bits in hex.
func NewToken() string {
	var bits [16]byte
	_, _ = cryptorand.Read(bits[:]) // documented never to fail
	return hex.EncodeToString(bits[:])
}

// NewUUID returns a random UUID.
func NewUUID() string {
	var b [16]byte
	_, _ = cryptorand.Read(b[:]) // documented never to fail
	b[6] = b[6]&0x0f | 0x40      // version 4
	b[8] = b[8]&0x3f | 0x80      // the standard variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// CheckName says why name cannot stand for a session on a command line.
func CheckName(name string) error {
	switch {
	case len(name) > MaxNameBytes:
		return fmt.Errorf("the name has %d bytes, and the limit is %d", len(name), MaxNameBytes)
	case strings.Contains(name, ":"):
		return fmt.Errorf("the name %q has a ':', which is reserved: choose another", name)
	case strings.ContainsFunc(name, unicode.IsControl) || strings.ToValidUTF8(name, "") != name:
		return fmt.Errorf("the name %q has a character that cannot be shown: choose another", name)
	}
	return nil
}
