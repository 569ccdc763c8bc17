package trigger

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adhocore/gronx"
)

// searchDays is how far ahead a firing is looked for: four years, so that 29 February is found.
const searchDays = 1466

// cron is a parsed expression. It is parsed here, and days are matched here, because gronx
// differs from the classic grammar and from its rule for the two day fields.
type cron struct {
	minutes, hours, days, months, weekdays []int
	eitherDay                              bool // neither day field starts with *, so one match is enough
}

func parseCron(expression string) (c cron, err error) {
	expression = strings.ToLower(strings.TrimSpace(expression))
	aliases := map[string]string{
		"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
		"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
	}
	if alias, ok := aliases[expression]; ok {
		expression = alias
	}
	texts := strings.Fields(expression)
	if len(texts) != 5 {
		return c, fmt.Errorf("%q is no cron expression: that has five fields (minute hour day month weekday), or is an alias such as @daily", expression)
	}
	for i, f := range []struct {
		values *[]int
		cronField
	}{
		{&c.minutes, cronField{"minute", 0, 59, ""}}, {&c.hours, cronField{"hour", 0, 23, ""}}, {&c.days, cronField{"day", 1, 31, ""}},
		{&c.months, cronField{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}},
		{&c.weekdays, cronField{"weekday", 0, 7, "sun mon tue wed thu fri sat"}},
	} {
		*f.values, err = f.parse(texts[i])
		if err != nil {
			return c, err
		}
	}
	for i := range c.weekdays {
		c.weekdays[i] %= 7
	}
	c.weekdays = sortedUnique(c.weekdays)
	c.eitherDay = texts[2][0] != '*' && texts[4][0] != '*'
	return c, nil
}

type cronField struct {
	name      string
	low, high int
	words     string // the names of the values, starting at low
}

func (f cronField) parse(text string) (values []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		span, stepText, hasStep := strings.Cut(item, "/")
		fromText, toText, hasEnd := strings.Cut(span, "-")
		from, to := f.value(fromText), f.value(toText)
		switch {
		case span == "*":
			from, to = f.low, f.high
		case !hasEnd && hasStep:
			to = f.high
		case !hasEnd:
			to = from
		case toText == "sun" && from > 0: // as in fri-sun
			to = f.high
		}
		step := 1
		if hasStep {
			step = cronField{low: 1, high: 1 << 15}.value(stepText)
		}
		if from < 0 || to < from || step < 0 {
			return nil, fmt.Errorf("%q cannot stand for the %s in a cron expression: use *, a or a-b from %d to %d, each with an optional /step", item, f.name, f.low, f.high)
		}
		values = append(values, rangeOf(from, to, step)...)
	}
	return sortedUnique(values), nil
}

// value is negative for what the field does not have.
func (f cronField) value(text string) int {
	if i := slices.Index(strings.Fields(f.words), text); i >= 0 {
		return f.low + i
	}
	if n, err := strconv.ParseUint(text, 10, 16); err == nil && int(n) >= f.low && int(n) <= f.high {
		return int(n)
	}
	return -1
}

func rangeOf(from, to, step int) (values []int) {
	for ; from <= to; from += step {
		values = append(values, from)
	}
	return values
}

func sortedUnique(values []int) []int { return slices.Compact(slices.Sorted(slices.Values(values))) }

func joinWithCommas(values []int) string {
	var texts []string
	for _, value := range sortedUnique(values) {
		texts = append(texts, strconv.Itoa(value))
	}
	return strings.Join(texts, ",")
}

func (c cron) onDay(day time.Time) bool {
	if !slices.Contains(c.months, int(day.Month())) {
		return false
	}
	byDate := slices.Contains(c.days, day.Day())
	byWeekday := slices.Contains(c.weekdays, int(day.Weekday()))
	if c.eitherDay {
		return byDate || byWeekday
	}
	return byDate && byWeekday
}

// nextWallClock is the first match after a wall-clock time that is labelled UTC, or the zero time.
func (c cron) nextWallClock(after time.Time) time.Time {
	daily := joinWithCommas(c.minutes) + " " + joinWithCommas(c.hours) + " * * *"
	firstDay := after.Truncate(24 * time.Hour)
	for n := 0; n <= searchDays; n++ {
		day := firstDay.AddDate(0, 0, n)
		if !c.onDay(day) {
			continue
		}
		from := day
		if n == 0 {
			from = after.Truncate(time.Minute).Add(time.Minute)
		}
		if match, err := gronx.NextTickAfter(daily, from, true); err == nil && match.Before(day.AddDate(0, 0, 1)) {
			return match
		}
	}
	return time.Time{}
}

// next is the first firing after an instant. A time that daylight saving removes fires as the clock
// jumps over it, and one that it repeats fires the first time only.
func (c cron) next(after time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	for clock := c.nextWallClock(after.UTC().Add(offsetAt(after))); !clock.IsZero(); clock = c.nextWallClock(clock) {
		before := offsetAt(clock.AddDate(0, 0, -1))
		later := offsetAt(clock.AddDate(0, 0, 1))
		instant := clock.Add(-before)
		if offsetAt(instant) != before {
			instant = clock.Add(-later)
			if offsetAt(instant) != later { // the clock jumps over this time
				_, instant = instant.In(zone).ZoneBounds()
			}
		}
		if instant.After(after) {
			return instant.In(zone)
		}
	}
	return time.Time{}
}
