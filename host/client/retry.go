package client

import (
	"errors"

	"localterm/host/wire"
)

func keyOrGenerated(key string) string {
	if key == "" {
		return wire.MadeUpKey()
	}
	return key
}

// lostDuring says whether a call has failed because its host died under it.
func (s Session) lostDuring(err error) bool {
	if !errors.Is(err, errCutOff) {
		return false
	}
	meta, err := s.Dir.Meta()
	return err == nil && wasLost(meta)
}

// LostWhileTyping is the error of a call that types, if its host has died under it.
func (s Session) LostWhileTyping() error {
	return wire.Errorf(wire.CodeExited, "the host of %s was lost, and the text may have run: look with `localterm tail %[1]s` before you repeat it", s.ID())
}

// withRetryHint adds to the failure of a call that types what has become of its text.
func (s Session) withRetryHint(err error) error {
	const advice = "so look before you try again, or give each try the same --key"
	if s.lostDuring(err) {
		return s.LostWhileTyping()
	}
	if wire.CodeOf(err) != wire.CodeUnresponsive {
		return s.refuseEnded(err)
	}
	meta, _ := s.Dir.Meta() // without it, the more cautious words apply
	if meta.Protocol < wire.DeadlineProtocol {
		return wire.Errorf(wire.CodeUnresponsive, "%v; it is of an older version that knows no deadlines, and may yet type this when it goes on, %s", err, advice)
	}
	return wire.Errorf(wire.CodeUnresponsive, "%v; it will not begin to type this any more, but may have begun before it fell silent, %s", err, advice)
}
