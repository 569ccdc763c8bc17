package mcp

import (
	"context"
	"regexp"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/host/client"
	"localterm/host/wire"
)

// A rewording turns advice for the command line into advice for the tools.
type rewording struct {
	command *regexp.Regexp
	tool    string
}

// rewordings is in order: the special cases come before the plain verbs.
var rewordings = sync.OnceValue(func() (table []rewording) {
	for _, row := range [][2]string{
		{"`localterm tail \\S+ --since (\\S+)`", `the read tool (since: "$1")`},
		{"`localterm tail[^`]*`", "the read tool"},
		{"`localterm wait-idle[^`]*`", "the wait tool"},
		{"`localterm send \\S+ \\$'\\\\x03'`", `the press tool (keys: "Ctrl-C")`},
		{"`localterm revive \\S+ --restart`", "the revive tool (restart: true)"},
		{"`localterm revive \\S+ --(cwd|env) [^`]*`", "the revive tool, with $1"},
		{"`localterm (?:session )?(list|kill|rm|revive|inbox|turn|press|history|grep)\\b[^`]*`", "the $1 tool"},
		{"`session exec --nested`", "nested: true"},
		{"`turn` and `send`", "the turn and press tools"},
		{"the JSON of `tail` or `turn`", "the result of read, turn or wait"},
		{", or give each try the same --key", ""},
	} {
		table = append(table, rewording{regexp.MustCompile(row[0]), row[1]})
	}
	return table
})

// inToolWords rewrites a message of the client or a host, which know only the command line.
func inToolWords(message string) string {
	for _, r := range rewordings() {
		message = r.command.ReplaceAllString(message, r.tool)
	}
	return message
}

// rewordFailures puts each failure of a tool into inToolWords.
func rewordFailures(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if called, ok := result.(*sdk.CallToolResult); ok && err == nil && called.IsError {
			if failure, isText := called.Content[0].(*sdk.TextContent); isText {
				failure.Text = inToolWords(failure.Text)
			}
		}
		return result, err
	}
}

// withToolHints is inToolWords for the lines with which a host marks left-out output. The program's own text stays as it is.
func withToolHints(output string) string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "[... ") && strings.HasSuffix(line, " ...]") {
			lines[i] = inToolWords(line)
		}
	}
	return strings.Join(lines, "\n")
}

// onRef runs work on the session that ref stands for. Its error calls the session as the caller did.
func (t terminals) onRef(ctx context.Context, ref string, work func(context.Context, client.Session) (any, error)) (any, error) {
	session, err := client.Open(t.home, ref)
	if err != nil {
		return nil, err
	}
	result, err := work(ctx, session)
	if code := wire.CodeOf(err); code != "" && session.IsName(ref) {
		err = wire.Errorf(code, "%s", strings.ReplaceAll(err.Error(), " "+session.ID(), " "+ref))
	}
	return result, err
}
