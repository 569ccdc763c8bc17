package host

import "slices"

// maxTypists is how many are remembered. Each load of a page is a new one.
const maxTypists = 64

// A typist is a viewer that may lose its connection and come back. It then learns how much of its input has arrived, and sends the rest.
type typist struct {
	name   string
	taken  int64   // bytes
	viewer *viewer // its latest stream
}

// typists has the one who has connected last at its end.
type typists []*typist

// join makes v the stream of its typist. The stream before is ended, so that the count which v is told cannot grow behind its back.
func (all *typists) join(v *viewer) {
	v.typist = &typist{name: v.request.Typist}
	if at := slices.IndexFunc(*all, func(t *typist) bool { return t.name == v.request.Typist }); at >= 0 {
		v.typist = (*all)[at]
		v.typist.viewer.gone = true
		v.typist.viewer.replaced = true
		*all = slices.Delete(*all, at, at+1)
	}
	if len(*all) == maxTypists {
		oldestAbsent := slices.IndexFunc(*all, func(t *typist) bool { return t.viewer.gone })
		at := max(oldestAbsent, 0)
		*all = slices.Delete(*all, at, at+1)
	}
	v.typist.viewer = v
	v.owesCount = true
	*all = append(*all, v.typist)
}

// countInput says whether a viewer's keys are to be typed. Those of a replaced stream come again on the new one.
func (h *Host) countInput(v *viewer, keys []byte) (isWanted bool) {
	if v.request.Typist == "" {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if v.replaced {
		return false
	}
	v.typist.taken += int64(len(keys))
	v.owesCount = true
	h.wake()
	return true
}
