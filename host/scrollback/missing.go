package scrollback

import "strings"

// Hole is the lines from From up to To, which the log lacks wholly or in part.
type Hole struct{ From, To int64 }

// Overlaps says whether any of the lines from from up to to are in the hole.
func (h Hole) Overlaps(from, to int64) bool { return max(h.From, from) < min(h.To, to) }

// Gaps counts the places between two stream offsets, both included, where output could not be stored.
func (l *Log) Gaps(from, to int64) (count int) {
	for _, r := range l.records {
		if r.kind == kindGap && from <= r.offset && r.offset <= to {
			count++
		}
	}
	return count
}

const stoppedWarning = "the log has stopped"

// HasStopped says whether a session's warning means that output is missing at the end of its log.
// The log itself cannot say so, as it could not be written.
func HasStopped(warning string) bool { return strings.Contains(warning, stoppedWarning) }
