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
		return "every day at " + joinFormatted(s.sortedTimes(), TimeOfDay.String)
	}
	days := "every day"
	switch s.Kind {
	case "weekdaysPreset":
		days = s.Preset
	case "weekly":
		days = "every " + joinFormatted(sortedUnique(s.DaysOfWeek), func(day int) string { return time.Weekday(day).String() })
	case "monthly":
		days = "monthly on day " + joinFormatted(sortedUnique(s.DaysOfMonth), strconv.Itoa)
	}
	return days + " at " + TimeOfDay{*s.Hour, *s.Minute}.String()
}

func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute) }

func joinFormatted[T any](items []T, show func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = show(item)
	}
	return strings.Join(words, ", ")
}

// FromWords reads a schedule as people write it, such as "every 5 minutes" or "weekdays at 9:30", or a cron expression.
func FromWords(text string) (Schedule, error) {
	_, cronError := parseCron(text)
	if cronError == nil || strings.ContainsAny(text, "*@") {
		return FromCron(text), cronError
	}
	words := strings.NewReplacer(",", " ", " and ", " ").Replace(strings.ToLower(text))
	words = strings.Join(strings.Fields(words), " ")
	if expression := intervalCron(words); expression != "" {
		return FromCron(expression), nil
	}
	dayWords, timeWords, _ := strings.Cut(words, " at ")
	days := cronDays(strings.TrimPrefix(dayWords, "every "))
	times := clockTimes(timeWords)
	switch {
	case days != "" && len(times) == 1:
		return FromCron(fmt.Sprintf("%d %d %s", times[0].Minute, times[0].Hour, days)), nil
	case days == "* * *" && len(times) > 1:
		return Schedule{Kind: "timesOfDay", Times: times}, nil
	}
	return Schedule{}, fmt.Errorf(`%q is no schedule: try "every 15 minutes", "daily at 2:00", "weekdays at 9am", `+
		`"every mon, thu at 18:30", "monthly on day 1 at 8:00", or a cron expression`, text)
}

// intervalCron is the cron expression for words such as "every 5 minutes" or "hourly at :30", or "".
func intervalCron(words string) string {
	interval := regexp.MustCompile(`^(?:every ([1-9]\d*)? ?(m|min|minute|h|hour)s?|hourly)(?: at :(\d\d?))?$`)
	match := interval.FindStringSubmatch(words)
	if match == nil {
		return ""
	}
	step, _ := strconv.Atoi(match[1])
	step = max(step, 1)
	inMinutes := strings.HasPrefix(match[2], "m")
	atMinute := match[3]
	switch {
	case inMinutes && step < 60 && atMinute == "":
		return fmt.Sprintf("*/%d * * * *", step)
	case !inMinutes && step < 24:
		return fmt.Sprintf("0%s */%d * * *", atMinute, step)
	}
	return ""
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
		day := slices.IndexFunc(rangeOf(0, 6, 1), func(day int) bool {
			return len(word) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String())+"s", word)
		})
		weekdays = append(weekdays, day)
		if day < 0 {
			return ""
		}
	}
	return "* * " + joinWithCommas(weekdays)
}

// clockTimes is nil unless every word is a time.
func clockTimes(words string) (times []TimeOfDay) {
	words = strings.NewReplacer(" am", "am", " pm", "pm").Replace(words)
	for word := range strings.SplitSeq(words, " ") {
		at, ok := parseTimeOfDay(word)
		if !ok {
			return nil
		}
		times = append(times, at)
	}
	return times
}

func parseTimeOfDay(word string) (TimeOfDay, bool) {
	for _, layout := range []string{"15:04", "15", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, word); err == nil {
			return TimeOfDay{at.Hour(), at.Minute()}, true
		}
	}
	return TimeOfDay{}, false
}
