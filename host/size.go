package host

import (
	"slices"
	"time"

	"localterm/host/wire"
)

// offerSize gives the terminal a viewer's size if that viewer has typed, or if no other
// claims it. Watching never resizes. The caller holds mu.
func (h *Host) offerSize(v *viewer, typed bool) {
	if v.request.ReadOnly || v.gone || v.request.Check() != nil {
		return
	}
	if typed && h.viewers.owner != v {
		h.viewers.forget(v)
		h.viewers.terminals = slices.Insert(h.viewers.terminals, 0, v)
	} else if !slices.Contains(h.viewers.terminals, v) {
		h.viewers.terminals = append(h.viewers.terminals, v)
	}
	if typed || h.viewers.owner == nil || h.viewers.owner == v {
		h.viewers.owner = v
		h.resize(v.request.Size)
	}
}

// passSizeOn gives the size that a leaving viewer has owned to one that stays. The caller holds mu.
func (h *Host) passSizeOn(leaving *viewer) {
	h.viewers.forget(leaving)
	if h.viewers.owner != leaving {
		return
	}
	h.viewers.owner = nil
	for _, v := range h.viewers.terminals { // the first that can takes it
		h.offerSize(v, false)
	}
}

func (v *viewers) forget(terminal *viewer) {
	v.terminals = slices.DeleteFunc(v.terminals, func(other *viewer) bool { return other == terminal })
}

// resize changes the size of the screen and tells the program. The caller holds mu.
func (h *Host) resize(size wire.Size) {
	cols, rows := h.screen.Size()
	if h.exited() || size == (wire.Size{Cols: cols, Rows: rows}) {
		return
	}
	h.drain() // what was drawn for the old size
	now := time.Now()
	h.log.Resize(size.Cols, size.Rows, now)
	h.model.Resize(size.Cols, size.Rows, now)
	_ = h.terminal.resize(size) // fails only on a closed PTY
	h.progress.Resizes++
	h.saveSoon()
	h.wake()
}
