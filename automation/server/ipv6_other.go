//go:build !linux

package server

import "net"

// reserveIPv6 does nothing: BSD's kernels leave a caller of a bound socket that does not listen without an answer.
func reserveIPv6(listener net.Listener) (net.Listener, error) { return listener, nil }
