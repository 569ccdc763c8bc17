package vt

// tables hold the styles that cells refer to, which keeps a cell at eight bytes.
type tables struct {
	styles   []storedStyle // the first is the default
	styleIDs map[Style]uint32
	recent   [64]uint32 // style ids by hash, to spare the map

	weight, limit int // roughly in bytes
}

type storedStyle struct {
	Style
	packed string
}

const entryWeight, leastTableLimit = 128, 256 << 10

func (tb *tables) reset() {
	*tb = tables{styles: []storedStyle{{packed: Style{}.pack()}}, styleIDs: map[Style]uint32{{}: 0}, limit: leastTableLimit}
}

func (tb *tables) styleID(s *Style) uint32 {
	slot := &tb.recent[(uint32(s.FG)*31+uint32(s.BG)*131+uint32(s.Attrs)*7)%uint32(len(tb.recent))]
	if tb.styles[*slot].Style == *s {
		return *slot
	}
	id, known := tb.styleIDs[*s]
	if !known {
		id = uint32(len(tb.styles))
		tb.styles = append(tb.styles, storedStyle{*s, s.pack()})
		tb.styleIDs[*s] = id
		tb.weight += entryWeight + len(s.Link)
	}
	*slot = id
	return id
}

// sweepTables drops the entries that no cell refers to any more, once there are many.
func (t *Terminal) sweepTables() {
	if t.tables.weight < t.tables.limit {
		return
	}
	old, cells := t.tables, 0
	t.tables.reset()
	for _, s := range []*screen{&t.primary, &t.alternate} {
		for _, r := range s.rows {
			r.ensureCells()
			r.hash = 0
			cells += len(r.cells)
			for i := range r.cells {
				c := &r.cells[i]
				c.style = t.tables.styleID(&old.styles[c.style].Style)
			}
		}
	}
	t.tables.limit += 2*t.tables.weight + 8*cells
}
