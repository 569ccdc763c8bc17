//go:build !linux

package guard

import "net"

// peerIsOwner cannot tell users apart here. On a shared machine, requireToken does.
func peerIsOwner(peer, _ *net.TCPAddr) bool { return peer.IP.IsLoopback() }
