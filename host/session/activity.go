package session

import (
	"time"

	"localterm/host/vt"
)

// Changes that follow each other at such intervals are the frames of an animation.
const minFrameTime, maxFrameTime = 30 * time.Millisecond, time.Second

// Output is a flood once it has come to floodBytes with no pause of floodPause.
const floodBytes, floodPause = 64 << 10, 100 * time.Millisecond

// activity is when the screen last did something.
type activity struct {
	started    time.Time
	lastOutput time.Time
	lastChange time.Time // of the screen's content, or the last input
	lastMove   time.Time // likewise, but the cursor's moves count too
	hasOutput  bool
	unbroken   int // bytes since the last pause

	col, row int
	advances int64

	frames    int // in a row, since the last input
	frameTime time.Duration
}

// touch restarts the clocks.
func (a *activity) touch(now time.Time) {
	a.lastChange = now
	a.lastMove = now
	a.frames = 0
}

// recordOutput notes a piece of output, and says whether it has changed the screen or moved the cursor.
func (a *activity) recordOutput(screen *vt.Terminal, size int, now time.Time) (moved bool) {
	if now.Sub(a.lastOutput) >= floodPause {
		a.unbroken = 0
	}
	a.unbroken += size
	a.lastOutput = now
	a.hasOutput = true
	col, row := screen.Cursor()
	moved = col != a.col || row != a.row || screen.Advances() != a.advances
	a.col, a.row, a.advances = col, row, screen.Advances()
	if screen.Changed() {
		a.countFrame(now.Sub(a.lastChange))
		a.lastChange = now
		moved = true
	}
	if moved {
		a.lastMove = now
	}
	return moved
}

func (a *activity) isFlooding(now time.Time) bool {
	return a.unbroken >= floodBytes && now.Sub(a.lastOutput) < floodPause
}

func (a *activity) countFrame(interval time.Duration) {
	switch {
	case interval >= maxFrameTime:
		a.frames = 0
	case interval >= minFrameTime:
		a.frames++
		a.frameTime = interval
	}
}

// settleTime is how long a screen must stand still to have settled. A spinner has to miss a frame for that.
func (a *activity) settleTime() time.Duration {
	const framesOfAnimation = 3
	if a.frames < framesOfAnimation {
		return screenSettle
	}
	return min(max(screenSettle, a.frameTime*3/2), GuessQuiet)
}

// LastOutput is when the program last wrote something, or else when it started.
func (m *Model) LastOutput() time.Time { return m.activity.lastOutput }

// HasOutput says whether the program has written anything.
func (m *Model) HasOutput() bool { return m.activity.hasOutput }

// Started is when the program started.
func (m *Model) Started() time.Time { return m.activity.started }
