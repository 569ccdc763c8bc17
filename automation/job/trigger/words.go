package trigger

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// String is the schedule in words, which FromWords reads back.
func (s Schedule) String() string {
	switch s.Kind {
	case "hourly":
		return fmt.Sprintf("every hour at :%02d", *s.Minute)
	case "everyNMinutes":
		if s.Step == 1 {
			return "every minute"
		}
		return fmt.Sprintf("every %d minutes", s.Step)
	case "everyNHours":
		return fmt.Sprintf("every %d hours at :%02d", s.Step, *s.Minute)
	case "cron":
		return strings.TrimSpace(s.Expression)
	case "timesOfDay":
		return "every day at " + joined(s.sortedTimes(), TimeOfDay.String)
	}
	days := "every day"
	switch s.Kind {
	case "weekdaysPreset":
		days = s.Preset
	case "weekly":
		days = "every " + joined(sorted(s.DaysOfWeek), func(day int) string { return time.Weekday(day).String() })
	case "monthly":
		days = "monthly on day " + joined(sorted(s.DaysOfMonth), strconv.Itoa)
	}
	return days + " at " + TimeOfDay{*s.Hour, *s.Minute}.String()
}

func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute) }

func joined[T any](items []T, show func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = show(item)
	}
	return strings.Join(words, ", ")
}

// FromWords reads a schedule as people write it, such as "every 5 minutes" or "weekdays at 9:30", or a cron expression.
func FromWords(text string) (Schedule, error) {
	_, cronError := parseCron(text)
	if trimmed := strings.TrimSpace(text); cronError == nil || strings.ContainsAny(trimmed, "*@") {
		return FromCron(text), cronError
	}
	words := strings.Join(strings.Fields(strings.NewReplacer(",", " ", " and ", " ").Replace(strings.ToLower(text))), " ")
	if m := regexp.MustCompile(`^(?:every ([1-9]\d*)? ?(m|min|minute|h|hour)s?|hourly)(?: at :(\d\d?))?$`).FindStringSubmatch(words); m != nil {
		step, _ := strconv.Atoi(m[1])
		step = max(step, 1)
		if strings.HasPrefix(m[2], "m") && step < 60 && m[3] == "" {
			return FromCron(fmt.Sprintf("*/%d * * * *", step)), nil
		} else if !strings.HasPrefix(m[2], "m") && step < 24 {
			return FromCron(fmt.Sprintf("0%s */%d * * *", m[3], step)), nil
		}
	}
	dayWords, timeWords, _ := strings.Cut(words, " at ")
	days, times := cronDays(strings.TrimPrefix(dayWords, "every ")), clockTimes(timeWords)
	switch {
	case days != "" && len(times) == 1:
		return FromCron(fmt.Sprintf("%d %d %s", times[0].Minute, times[0].Hour, days)), nil
	case days == "* * *" && len(times) > 1:
		return Schedule{Kind: "timesOfDay", Times: times}, nil
	}
	return Schedule{}, fmt.Errorf(`%q is no schedule: try "every 15 minutes", "daily at 2:00", "weekdays at 9am", `+
		`"every mon, thu at 18:30", "monthly on day 1 at 8:00", or a cron expression`, text)
}

// cronDays is the last three fields of a cron expression, or "".
func cronDays(words string) string {
	switch words {
	case "day", "daily":
		return "* * *"
	case "weekday", "weekdays":
		return "* * 1-5"
	case "weekend", "weekends":
		return "* * 0,6"
	}
	if dates, ok := strings.CutPrefix(words, "monthly on day "); ok {
		return strings.ReplaceAll(dates, " ", ",") + " * *"
	}
	var weekdays []int
	for word := range strings.SplitSeq(words, " ") {
		day := slices.IndexFunc(stepped(0, 6, 1), func(day int) bool {
			return len(word) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String())+"s", word)
		})
		weekdays = append(weekdays, day)
		if day < 0 {
			return ""
		}
	}
	return "* * " + commas(weekdays)
}

// clockTimes is nil unless every word is a time.
func clockTimes(words string) (times []TimeOfDay) {
	for word := range strings.SplitSeq(strings.NewReplacer(" am", "am", " pm", "pm").Replace(words), " ") {
		layouts := []string{"15:04", "15", "3:04pm", "3pm"}
		i := slices.IndexFunc(layouts, func(layout string) bool { _, err := time.Parse(layout, word); return err == nil })
		if i < 0 {
			return nil
		}
		at, _ := time.Parse(layouts[i], word)
		times = append(times, TimeOfDay{at.Hour(), at.Minute()})
	}
	return times
}
