package wire

import (
	"strings"
	"time"
	"unicode/utf8"

	"localterm/registry"
)

// MaxKeyLength is the longest retry key, in characters.
const MaxKeyLength = 256

const generatedKeyPrefix = "localterm-auto-"

// MadeUpKey is a key for a client's own reconnects. No later call repeats it, so a host keeps it off the disk.
func MadeUpKey() string { return generatedKeyPrefix + registry.NewToken() }

// IsMadeUpKey says whether key has come from MadeUpKey.
func IsMadeUpKey(key string) bool { return strings.HasPrefix(key, generatedKeyPrefix) }

func checkKey(key string) error {
	if utf8.RuneCountInString(key) > MaxKeyLength {
		return Errorf(CodeTooLarge, "the key is over the limit of %d characters", MaxKeyLength)
	}
	return nil
}

// A Deadline is the time, in Unix milliseconds, after which a host does not begin to type a request. 0 is none.
type Deadline int64

// DeadlineIn is the deadline that is at least wait from now.
func DeadlineIn(wait time.Duration) Deadline { return Deadline(time.Now().Add(wait).UnixMilli() + 1) }

// Time is zero for no deadline. Otherwise it has a monotonic reading, so it stays put if the clock is set from now on.
func (d Deadline) Time() time.Time {
	if d == 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Until(time.UnixMilli(int64(d))))
}

// Shorten takes from a timeout the time that its request has spent on the way.
func (d Deadline) Shorten(timeout time.Duration) (ms int64) {
	if d == 0 {
		return timeout.Milliseconds()
	}
	left := int64(d) - time.Now().UnixMilli()
	return max(min(left, timeout.Milliseconds()), 1)
}
