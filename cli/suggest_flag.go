package cli

import (
	"fmt"
	"slices"
	"strings"
)

// relatedFlags has the flags that do the same job in different verbs.
func relatedFlags() [][]string {
	return [][]string{
		{"timeout", "timeout-ms"},
		{"idle-ms", "quiet-ms"},
		{"text", "until"},
		{"regex", "until-regex", "grep"},
		{"max-bytes", "output-limit-bytes"},
		{"cmd", "command"},
		{"cwd", "dir"},
		{"lines", "limit"},
	}
}

// unknownFlag says what may have been meant. It quotes that flag's help, since its unit may differ.
func unknownFlag(v *verb, arg string) string {
	name, _ := flagName(arg)
	meant := similarFlag(v, strings.ToLower(name))
	if meant == "" {
		return "unknown flag " + arg + ": put -- before text that starts with a dash"
	}
	usage := strings.ReplaceAll(v.flag(meant).GetUsage(), "`", "")
	return fmt.Sprintf("unknown flag %s: did you mean --%s (%s)?", arg, meant, usage)
}

// similarFlag is the verb's flag for the same job, else the one that is spelled most like typed, else "".
func similarFlag(v *verb, typed string) (nearest string) {
	const shortestTypo = 3
	nearestDistance := maxTypoDistance(typed) + 1
	for _, flag := range v.visibleFlags() {
		name := flag.Names()[0]
		hasBoth := func(group []string) bool { return slices.Contains(group, name) && slices.Contains(group, typed) }
		if slices.ContainsFunc(relatedFlags(), hasBoth) {
			return name
		}
		distance := typoDistance(typed, name)
		if len(typed) >= shortestTypo && distance < nearestDistance {
			nearest = name
			nearestDistance = distance
		}
	}
	return nearest
}
