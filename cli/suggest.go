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
	for i, name := range meant {
		meant[i] = "`" + c.Command.HelpName + " " + name + "`"
	}
	return usagef(c, "unknown verb %q: did you mean %s?", typed, strings.Join(meant, " or "))
}

// similarVerbs is what may have been meant, likeliest first: verbs that are spelled much like it, and subverbs of that name.
func similarVerbs(verbs []*verb, typed string) (similar []string) {
	typed = strings.ToLower(typed)
	distances := map[string]int{}
	consider := func(name string, distance int) {
		distances[name] = distance
		if distance <= maxTypoDistance(typed) {
			similar = append(similar, name)
		}
	}
	byTypoDistance := func(a, b string) int { return cmp.Compare(typoDistance(typed, a), typoDistance(typed, b)) }
	for _, v := range visible(verbs) {
		nearest := slices.MinFunc(v.names(), byTypoDistance)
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

// maxTypoDistance allows longer words more mistakes.
func maxTypoDistance(typed string) int { return min(len(typed), max(2, len(typed)/2), 4) }
