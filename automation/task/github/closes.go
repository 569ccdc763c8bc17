package github

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"localterm/automation/task/tracker"
)

// notProse matches the parts of Markdown where a keyword closes nothing.
var notProse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(?s:<!--.*?(?:-->|\z))`,
		"(?ms:^[ \t>]*````+[^`\n]*$.*?(?:^[ \t>]*````|\\z))",
		"(?ms:^[ \t>]*```[^`\n]*$.*?(?:^[ \t>]*```|\\z))",
		`(?ms:^[ \t>]*~~~.*?(?:^[ \t>]*~~~|\z))`,
		`(?:\A|\n\n)(?:(?: {4}|\t).*\n?)+`,
		"``.+?``|`[^`\n]+`",
		`(?is:<pre\b.*?</pre>|<code\b.*?</code>)`,
	}, "|"))
})

var closingKeyword = sync.OnceValue(func() *regexp.Regexp {
	const repo = `([\w.-]+/[\w.-]+)`
	return regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[ \t]*|[ \t]+)(?:` + repo + `?#|GH-|(https?://[^/\s]+/)` + repo + `/issues/)(\d+)\b`)
})

// closes is the issues that a pull request's body says it closes. No field of the REST API names them.
func closes(pr *tracker.Record) (issues []tracker.Ref) {
	body := strings.ReplaceAll(pr.Body, "\r\n", "\n")
	prose := notProse().ReplaceAllString(body, "\n")
	for _, match := range closingKeyword().FindAllStringSubmatch(prose, -1) {
		ref, ok := remoteRef(cmp.Or(match[1], match[3], pr.Task.Repo), match[4])
		isOnSameSite := strings.HasPrefix(pr.URL, strings.ToLower(match[2]))
		if ok && isOnSameSite && ref != pr.Task && !slices.Contains(issues, ref) {
			issues = append(issues, ref)
		}
	}
	return issues
}
