package trigger

import (
	"encoding/json"
	"slices"
	"testing"
	"time"
)

func compile(t *testing.T, expression, zone string) Timetable {
	t.Helper()
	table, err := FromCron(expression).Compile(zone)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// bruteForce walks real minutes. A time on the clock fires when the clock first reaches or passes it.
func bruteForce(c cron, zone *time.Location, from, to time.Time) (firings []int64) {
	clockAt := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	reached := clockAt(from)
	for at := from.Add(time.Minute); !at.After(to); at = at.Add(time.Minute) {
		due := false
		for ; reached.Before(clockAt(at)); reached = reached.Add(time.Minute) {
			m := reached.Add(time.Minute)
			due = due || c.onDay(m) && slices.Contains(c.hours, m.Hour()) && slices.Contains(c.minutes, m.Minute())
		}
		if due {
			firings = append(firings, at.Unix())
		}
	}
	return firings
}

func TestFiringsAgreeWithBruteForceAcrossDaylightSaving(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo"} {
		for _, expression := range []string{"30 2 * * *", "30 1 * * *", "0 0 * * *", "45 23 * * 6", "*/20 * * * *", "7 */5 * * *", "15 0-3 14,28 * sun"} {
			table := compile(t, expression, zone)
			change := time.Date(2027, 1, 1, 0, 0, 0, 0, table.zone)
			for range 2 {
				_, change = change.ZoneBounds()
				from, to := change.Add(-26*time.Hour), change.Add(26*time.Hour)
				want := bruteForce(table.crons[0], table.zone, from, to)
				var got []int64
				for _, at := range table.Latest(1000, from, to) {
					got = append(got, at.Unix())
				}
				if !slices.Equal(got, want) {
					t.Errorf("%q in %s around %v:\n got %v\nwant %v", expression, zone, change, got, want)
				}
			}
		}
	}
}

func TestNext(t *testing.T) {
	for _, c := range [][3]string{
		{"30 2 * * *", "2027-03-13T12:00:00-05:00", "2027-03-14T03:00:00-04:00"},
		{"30 1 * * *", "2027-11-07T01:10:00-05:00", "2027-11-08T01:30:00-05:00"},
		{"0 0 29 2 *", "2026-03-01T00:00:00-05:00", "2028-02-29T00:00:00-05:00"},
		{"0 9 15 * mon", "2027-01-12T00:00:00-05:00", "2027-01-15T09:00:00-05:00"},
		{"0 9 */2 * mon", "2027-01-01T00:00:00-05:00", "2027-01-11T09:00:00-05:00"},
		{"0 9 * * FRI-sun", "2027-01-02T10:00:00-05:00", "2027-01-03T09:00:00-05:00"},
		{"@MIDNIGHT", "2027-01-01T23:59:59-05:00", "2027-01-02T00:00:00-05:00"},
		{"0 0 30 2 *", "2027-01-01T00:00:00-05:00", "0001-01-01T00:00:00Z"},
	} {
		after, _ := time.Parse(time.RFC3339, c[1])
		if got := compile(t, c[0], "America/New_York").Next(after).Format(time.RFC3339); got != c[2] {
			t.Errorf("%q after %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestBadExpressionsAreRefused(t *testing.T) {
	for _, expression := range []string{"", "* * * *", "* * * * * *", "60 * * * *", "5-1 * * * *", "*/0 * * * *", "* * 0 * *", "* * * foo *", "1,,2 * * * *", "-1 * * * *", "@reboot", "* * L * *"} {
		if _, err := FromCron(expression).Compile(""); err == nil {
			t.Errorf("%q was taken", expression)
		}
	}
}

func TestAStringBecomesTheSimplestShape(t *testing.T) {
	for expression, want := range map[string]string{
		"@daily":           `{"kind":"daily","hour":0,"minute":0}`,
		"15 8 * * mon-fri": `{"kind":"weekdaysPreset","preset":"weekdays","hour":8,"minute":15}`,
		"* * * * *":        `{"kind":"everyNMinutes","step":1}`,
		"0,30 * * * *":     `{"kind":"everyNMinutes","step":30}`,
		"5 */6 * * *":      `{"kind":"everyNHours","step":6,"minute":5}`,
		"0 1 * * 7,2":      `{"kind":"weekly","daysOfWeek":[0,2],"hour":1,"minute":0}`,
		" 0 9,17 * * * ":   `{"kind":"cron","expression":"0 9,17 * * *"}`,
		"0 9 1-31 * 1":     `{"kind":"cron","expression":"0 9 1-31 * 1"}`,
		"@monthly":         `{"kind":"monthly","daysOfMonth":[1],"hour":0,"minute":0}`,
	} {
		if got, _ := json.Marshal(FromCron(expression)); string(got) != want {
			t.Errorf("%q is %s, want %s", expression, got, want)
		}
	}
}

func TestWordsReadBack(t *testing.T) {
	for words, want := range map[string]string{
		"every 5m": "every 5 minutes", "Every minute": "every minute", "hourly": "every hour at :00", "every 2 hours at :15": "every 2 hours at :15",
		"daily at 2": "every day at 02:00", "weekdays at 9:30 pm": "weekdays at 21:30", "every thu and Mondays at 18:30": "every Monday, Thursday at 18:30",
		"monthly on day 15, 1 at 8am": "monthly on day 1, 15 at 08:00", "every day at 17:00, 9:00": "every day at 09:00, 17:00", "0 9,17 * * 1": "0 9,17 * * 1",
	} {
		for _, text := range []string{words, want} {
			if got, err := FromWords(text); err != nil || got.String() != want {
				t.Errorf("%q reads as %+v (%v), want %q", text, got.Crons(), err, want)
			}
		}
	}
	for _, text := range []string{"sometimes", "every 90 minutes", "daily at 25:00", "daily"} {
		if _, err := FromWords(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
