package client

import (
	"localterm/host/wire"
)

func keyOrMadeUp(key string) string {
	if key == "" {
		return wire.MadeUpKey()
	}
	return key
}

// withRetryHint adds to the failure of a call that types what has become of its text.
func (s Session) withRetryHint(err error) error {
	const advice = "so look before you try again, or give each try the same --key"
	if wire.CodeOf(err) != wire.CodeUnresponsive {
		return s.refuseEnded(err)
	}
	meta, _ := s.Dir.Meta() // without it, the more cautious words apply
	if meta.Protocol < wire.DeadlineProtocol {
		return wire.Errorf(wire.CodeUnresponsive, "%v; it is of an older version that knows no deadlines, and may yet type this when it goes on, %s", err, advice)
	}
	return wire.Errorf(wire.CodeUnresponsive, "%v; it will not begin to type this any more, but may have begun before it fell silent, %s", err, advice)
}
