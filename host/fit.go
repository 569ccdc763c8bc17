package host

import (
	"context"
	"slices"

	"localterm/host/wire"
)

// fits is the sizes that pages have asked for, the latest last.
type fits struct {
	sizes  []*wire.Size
	before wire.Size // what the terminal goes back to
}

// holdSize gives the terminal a size for as long as its caller stays.
func (h *Host) holdSize(ctx context.Context, size wire.Size) (empty, error) {
	if err := size.Check(); err != nil {
		return empty{}, err
	}
	h.locked(func() { h.addFit(&size) })
	defer h.locked(func() { h.removeFit(&size) })
	select {
	case <-ctx.Done():
	case <-h.running.Done():
	}
	return empty{}, nil
}

func (h *Host) currentSize() wire.Size {
	cols, rows := h.screen.Size()
	return wire.Size{Cols: cols, Rows: rows}
}

func (h *Host) addFit(size *wire.Size) {
	isFitted := slices.ContainsFunc(h.fits.sizes, func(held *wire.Size) bool { return *held == h.currentSize() })
	if !isFitted {
		h.fits.before = h.currentSize()
	}
	h.fits.sizes = append(h.fits.sizes, size)
	h.resize(*size)
}

// removeFit leaves alone a size that somebody else has set since.
func (h *Host) removeFit(size *wire.Size) {
	h.fits.sizes = slices.DeleteFunc(h.fits.sizes, func(held *wire.Size) bool { return held == size })
	switch last := len(h.fits.sizes) - 1; {
	case *size != h.currentSize():
	case last >= 0:
		h.resize(*h.fits.sizes[last])
	default:
		h.resize(h.fits.before)
	}
}
