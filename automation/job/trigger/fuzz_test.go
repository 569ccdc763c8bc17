package trigger

import (
	"slices"
	"testing"
	"time"
)

// FuzzSchedule checks that a schedule which compiles moves forward, and that its words are read back as the same one.
func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{
		"every 15 minutes", "every 6 hours at :30", "daily at 9am, 5pm", "every mon, thu at 18:30", "monthly on day 1 31 at 8",
		"@weekly", "0 9,17 * jan-mar/2 fri-sun", "*/7 2 29 2 *",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		schedule, err := FromWords(text)
		if err != nil {
			return
		}
		timetable, err := schedule.Compile("UTC")
		if err != nil {
			return
		}
		now := time.Date(2027, 3, 28, 0, 59, 30, 0, time.UTC)
		if next := timetable.Next(now); !next.IsZero() && !next.After(now) {
			t.Errorf("%q fires at %v", text, next)
		}
		again, err := FromWords(schedule.String())
		if err != nil {
			t.Fatalf("%q is shown as %q: %v", text, schedule, err)
		}
		other, err := again.Compile("UTC")
		if week := now.AddDate(0, 0, 8); err != nil || !slices.Equal(other.Latest(3, now, week), timetable.Latest(3, now, week)) {
			t.Errorf("%q is shown as %q, which fires at other times (%v)", text, schedule, err)
		}
	})
}
