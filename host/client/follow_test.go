package client

import (
	"strconv"
	"testing"
	"time"
)

func redrawn(line string) Tail {
	return Tail{Lines: []string{line}, redrawn: []numberedLine{{0, line}}}
}

func TestPacerThinsOutADisplay(t *testing.T) {
	for _, frameEvery := range []time.Duration{heldPoll, time.Second} {
		var pace pacer
		began := time.Unix(1e9, 0)
		shown, last := 0, ""
		for elapsed := time.Duration(0); elapsed < time.Minute+3*time.Second; elapsed += heldPoll {
			frame := strconv.Itoa(int(min(elapsed, time.Minute) / frameEvery))
			if frame != last && !pace.hold(redrawn(frame), began.Add(elapsed)) {
				shown++
				last = frame
			}
		}
		if want := strconv.Itoa(int(time.Minute / frameEvery)); shown < 6 || shown > 10 || last != want {
			t.Errorf("a frame every %v: %d shown, the last %s; want 6 to 10, the last %s", frameEvery, shown, last, want)
		}
	}
}

func TestPacerHoldsOnlyWhatMayChange(t *testing.T) {
	ended, scrolledOff := redrawn("a"), redrawn("a")
	ended.Ended = true
	scrolledOff.scrolledOff = true
	for name, tail := range map[string]Tail{"new": {Lines: []string{"a"}}, "ended": ended, "scrolled off": scrolledOff} {
		if new(pacer).hold(tail, time.Now()) {
			t.Errorf("%s lines are held", name)
		}
	}
}
