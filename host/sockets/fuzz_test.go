package sockets

import (
	"slices"
	"testing"
)

func FuzzPCBList(f *testing.F) {
	header := []byte{8, 0, 0, 0, 0, 0, 0, 0}
	f.Add(slices.Concat(header, laidOut(80, flagIPv4, optionListening, 7), laidOut(443, 2, 0, 8)), uint16(300))
	f.Fuzz(func(t *testing.T, list []byte, cut uint16) {
		all := ParsePCBList(list)
		some := ParsePCBList(slices.Clip(list[:min(int(cut), len(list))]))
		isSame := func(a, b Socket) bool {
			return a.Local.String() == b.Local.String() && a.UID == b.UID && a.PID == b.PID
		}
		if len(some) > len(all) || !slices.EqualFunc(some, all[:len(some)], isSame) {
			t.Errorf("cut at %d it has %v, but whole %v", cut, some, all)
		}
	})
}
