//go:build !linux && !darwin

package guard

import (
	"errors"
	"net"
)

func peerUID(_, _ *net.TCPAddr) (int, error) { return 0, errors.ErrUnsupported }
