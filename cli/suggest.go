package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

const maxSuggestions = 3

func noSuchVerb(c *invocation) error {
	if c.NArg() == 0 {
		return usagef(c, "no verb given")
	}
	typed := c.Args().First()
	meant := similarVerbs(c.verb.Subverbs, typed)
	if len(meant) == 0 {
		return usagef(c, "unknown verb %q", typed)
	}
	for i, verb := range meant {
		meant[i] = "`" + c.Command.HelpName + " " + verb + "`"
	}
	return usagef(c, "unknown verb %q: did you mean %s?", typed, strings.Join(meant, " or "))
}

// similarVerbs is what may have been meant, likeliest first: verbs that are spelled much like it, or that it lacks the group of.
func similarVerbs(verbs []*verb, typed string) (similar []string) {
	typed = strings.ToLower(typed)
	distances := map[string]int{}
	consider := func(verb string, distance int) {
		distances[verb] = distance
		if distance <= tolerance(typed) {
			similar = append(similar, verb)
		}
	}
	for _, v := range visible(verbs) {
		nearest := slices.MinFunc(v.names(), func(a, b string) int { return cmp.Compare(typoDistance(typed, a), typoDistance(typed, b)) })
		consider(nearest, typoDistance(typed, nearest))
		for _, below := range visible(v.Subverbs) {
			if below.hasName(typed) {
				consider(v.Name+" "+typed, 0)
			}
		}
	}
	slices.SortStableFunc(similar, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return similar[:min(len(similar), maxSuggestions)]
}

// typoDistance counts 1 for a letter too many or too few, and 2 for a wrong letter, a swapped pair or a missing end.
func typoDistance(typed, name string) int {
	distance := smetrics.WagnerFischer(typed[:min(len(typed), 64)], name, 1, 1, 2)
	if len(typed) > 2 && strings.HasPrefix(name, typed) {
		return min(distance, 2)
	}
	return distance
}

func tolerance(typed string) int { return min(len(typed), max(2, len(typed)/2), 4) }

func visible(verbs []*verb) []*verb {
	return slices.DeleteFunc(slices.Clone(verbs), func(v *verb) bool { return v.Hidden })
}
