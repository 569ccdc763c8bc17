package text

import (
	"hash/crc32"
	"maps"

	"localterm/host/vt"
)

// seenText is what a cursor knows of the text that its reader has had.
type seenText struct {
	next      int64
	lines     map[int64]Digest // of the primary screen, by number
	alternate map[Digest]bool  // by text alone, since such programs move their rows about
	clears    int64
}

func seenAt(cursor Cursor) seenText {
	seen := seenText{next: cursor.Next, lines: map[int64]Digest{}, alternate: map[Digest]bool{}, clears: cursor.Clears}
	for i, digest := range cursor.Seen {
		seen.lines[cursor.First()+int64(i)] = digest
	}
	for i, digest := range cursor.Unfinished {
		if cursor.Clears > 0 {
			seen.alternate[digest] = true
		} else {
			seen.lines[cursor.Next+int64(i)] = digest
		}
	}
	return seen
}

// lengthOf is how many bytes of a line the reader has had: all, or those before it grew.
func (s seenText) lengthOf(number int64, line []byte) (length int, known bool) {
	if number < 0 {
		return len(line), s.alternate[DigestOf(string(line))]
	}
	digest, known := s.lines[number]
	if !known {
		return 0, false
	}
	var sum uint32
	for ; digestOfSum(sum) != digest; length++ {
		if length == len(line) {
			return 0, false
		}
		sum = crc32.Update(sum, crc32.IEEETable, line[length:length+1])
	}
	return length, true
}

// forgetRewritten lets text count as new when it comes back, as PASS does after RUNNING in the same place.
// A line that is only erased or half drawn is not forgotten, since displays draw themselves again all the time.
func (s seenText) forgetRewritten(screen *vt.Terminal) {
	if len(s.alternate) > 0 {
		s.forgetAlternateRows(screen)
	}
	if len(s.lines) == 0 {
		return
	}
	cursorLine := screen.CursorLine()
	screen.Primary(Join(func(number int64, line string) {
		_, known := s.lengthOf(number, []byte(line))
		if !known && line != "" && number < cursorLine {
			delete(s.lines, number)
		}
	}))
}

func (s seenText) forgetAlternateRows(screen *vt.Terminal) {
	shown := map[Digest]bool{}
	if screen.Modes().AltScreen && screen.Clears() == s.clears {
		_, rows := Unfinished(screen, nil)
		for _, digest := range DigestsOf(rows) {
			shown[digest] = true
		}
	}
	maps.DeleteFunc(s.alternate, func(digest Digest, _ bool) bool { return !shown[digest] })
}

func primaryDigests(screen *vt.Terminal) map[int64]Digest {
	digests := map[int64]Digest{}
	screen.Primary(Join(func(number int64, line string) { digests[number] = DigestOf(line) }))
	return digests
}

// advance is the cursor of this reader once it has also had the lines up to last, as shown has them.
// Lines above top can no longer change, and those from cursorLine on are unfinished.
func (s seenText) advance(last int64, shown map[int64]Digest, top, cursorLine int64) Cursor {
	digests := maps.Clone(s.lines)
	for number, digest := range shown {
		if number <= last {
			digests[number] = digest
		}
	}
	cursor := Cursor{Next: max(s.next, min(last+1, cursorLine))}
	for number := min(top, last+1); number < cursor.Next; number++ {
		cursor.Seen = append(cursor.Seen, digests[number])
	}
	for number := cursor.Next; ; number++ {
		digest, known := digests[number]
		if !known {
			return cursor
		}
		cursor.Unfinished = append(cursor.Unfinished, digest)
	}
}
