// Package trigger knows when an automation is due: by its schedule, or by changes that its own runs did not cause.
package trigger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"localterm/registry/schema"
)

// Schedule is one of nine shapes. In JSON it may also be a cron string, which becomes the simplest shape that means the same.
type Schedule scheduleFields

type scheduleFields struct {
	Kind        string      `json:"kind" is:"required,oneof=hourly|daily|timesOfDay|weekdaysPreset|weekly|monthly|everyNMinutes|everyNHours|cron"`
	Preset      string      `json:"preset,omitempty" is:"for=weekdaysPreset,required,oneof=weekdays|weekends"`
	DaysOfWeek  []int       `json:"daysOfWeek,omitempty" is:"for=weekly,required,min=1,max=7" each:"min=0,max=6"`
	DaysOfMonth []int       `json:"daysOfMonth,omitempty" is:"for=monthly,required,min=1,max=31" each:"min=1,max=31"`
	Step        int         `json:"step,omitempty" is:"for=everyNMinutes|everyNHours,required,min=1,max=59"`
	Hour        *int        `json:"hour,omitempty" is:"for=daily|weekdaysPreset|weekly|monthly,required,min=0,max=23"`
	Minute      *int        `json:"minute,omitempty" is:"for=hourly|daily|weekdaysPreset|weekly|monthly|everyNHours,required,min=0,max=59"`
	Times       []TimeOfDay `json:"times,omitempty" is:"for=timesOfDay,required,min=1,max=12"`
	Expression  string      `json:"expression,omitempty" is:"for=cron,required,min=1,max=256"`
}

// TimeOfDay is a time on the clock.
type TimeOfDay struct {
	Hour   int `json:"hour" is:"required,min=0,max=23"`
	Minute int `json:"minute" is:"required,min=0,max=59"`
}

// UnmarshalJSON checks the shape. Whether an expression can be read is for Compile to say.
func (s *Schedule) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		if len(text) < 1 || len(text) > 256 {
			return errors.New("trigger.schedule must have 1 to 256 characters")
		}
		*s = FromCron(text)
		return nil
	}
	*s = Schedule{}
	if err := schema.Decode(data, (*scheduleFields)(s)); err != nil {
		return fmt.Errorf("trigger.schedule: %w", err)
	}
	if s.Kind == "everyNHours" && s.Step > 23 {
		return errors.New("trigger.schedule: step must be at most 23")
	}
	return nil
}

// FromCron is the preset that fires exactly when expression does, or else the expression itself.
func FromCron(expression string) Schedule {
	plain := Schedule{Kind: "cron", Expression: strings.TrimSpace(expression)}
	c, err := parseCron(expression)
	if err != nil || c.eitherDay {
		return plain
	}
	hour, minute := &c.hours[0], &c.minutes[0]
	for _, preset := range []Schedule{
		{Kind: "hourly", Minute: minute},
		{Kind: "daily", Hour: hour, Minute: minute},
		{Kind: "weekdaysPreset", Preset: "weekdays", Hour: hour, Minute: minute},
		{Kind: "weekdaysPreset", Preset: "weekends", Hour: hour, Minute: minute},
		{Kind: "weekly", DaysOfWeek: c.weekdays, Hour: hour, Minute: minute},
		{Kind: "monthly", DaysOfMonth: c.days, Hour: hour, Minute: minute},
		{Kind: "everyNMinutes", Step: max(c.minutes[min(1, len(c.minutes)-1)], 1)},
		{Kind: "everyNHours", Step: max(c.hours[min(1, len(c.hours)-1)], 1), Minute: minute},
	} {
		other, _ := parseCron(preset.Crons()[0])
		if reflect.DeepEqual(other, c) {
			return preset
		}
	}
	return plain
}

// Crons is the schedule as cron expressions: one, or one for each time of day, earliest first.
func (s Schedule) Crons() []string {
	at := func(days, weekdays string) []string {
		return []string{fmt.Sprintf("%d %d %s * %s", *s.Minute, *s.Hour, days, weekdays)}
	}
	switch s.Kind {
	case "hourly":
		return []string{fmt.Sprintf("%d * * * *", *s.Minute)}
	case "daily":
		return at("*", "*")
	case "weekdaysPreset":
		return at("*", map[string]string{"weekdays": "1-5", "weekends": "0,6"}[s.Preset])
	case "weekly":
		return at("*", joinWithCommas(s.DaysOfWeek))
	case "monthly":
		return at(joinWithCommas(s.DaysOfMonth), "*")
	case "everyNMinutes":
		return []string{fmt.Sprintf("*/%d * * * *", s.Step)}
	case "everyNHours":
		return []string{fmt.Sprintf("%d */%d * * *", *s.Minute, s.Step)}
	case "timesOfDay":
		var crons []string
		for _, t := range s.sortedTimes() {
			crons = append(crons, fmt.Sprintf("%d %d * * *", t.Minute, t.Hour))
		}
		return crons
	}
	return []string{strings.TrimSpace(s.Expression)}
}

func (s Schedule) sortedTimes() []TimeOfDay {
	earliestFirst := func(a, b TimeOfDay) int { return cmp.Or(a.Hour-b.Hour, a.Minute-b.Minute) }
	return slices.Compact(slices.SortedFunc(slices.Values(s.Times), earliestFirst))
}

// A Timetable is a schedule in a time zone.
type Timetable struct {
	crons []cron
	zone  *time.Location
}

// Compile reads the schedule in the zone of this IANA name, or in the machine's for "".
func (s Schedule) Compile(zoneName string) (t Timetable, err error) {
	t.zone = time.Local
	if zoneName != "" {
		t.zone, err = time.LoadLocation(zoneName)
		if err != nil {
			return t, fmt.Errorf("the timezone %q is unknown: give an IANA name, such as Europe/Berlin", zoneName)
		}
	}
	for _, expression := range s.Crons() {
		c, err := parseCron(expression)
		if err != nil {
			return t, err
		}
		t.crons = append(t.crons, c)
	}
	return t, nil
}

// Next is the first firing after an instant, or the zero time if there is none within four years.
func (t Timetable) Next(after time.Time) (first time.Time) {
	for _, c := range t.crons {
		at := c.next(after, t.zone)
		if at.IsZero() {
			continue
		}
		if first.IsZero() || at.Before(first) {
			first = at
		}
	}
	return first
}

// Upcoming is up to the first n firings after an instant.
func (t Timetable) Upcoming(n int, after time.Time) (firings []time.Time) {
	for at := t.Next(after); !at.IsZero() && len(firings) < n; at = t.Next(at) {
		firings = append(firings, at)
	}
	return firings
}

// Latest is up to the last n firings that lie after from and not after to, oldest first.
func (t Timetable) Latest(n int, from, to time.Time) (firings []time.Time) {
	for window := time.Hour; ; window *= 8 { // so that a frequent schedule is not walked from the start
		start := to.Add(-min(window, to.Sub(from)))
		firings = nil
		for at := t.Next(start); !at.IsZero() && !at.After(to); at = t.Next(at) {
			firings = append(firings, at)
		}
		if len(firings) >= n || !start.After(from) {
			return firings[max(len(firings)-n, 0):]
		}
	}
}
