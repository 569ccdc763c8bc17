package mcp

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestBadLinesAreAnsweredAndTheRestIsPassedOn(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	for name, c := range map[string]struct{ line, want string }{
		"not JSON":      {"hello", `"code":-32700`},
		"not a message": {"[1]", `"code":-32600`},
		"too long":      {strings.Repeat("x", 3*maxRequestBytes), "over the limit"},
	} {
		var passed, answered strings.Builder
		out := newReplyWriter(&answered, newReceipts())
		input := notification + "\r\n\n" + c.line + "\n" + call
		err := filterLines(strings.NewReader(input), &passed, out)
		if !errors.Is(err, io.EOF) || passed.String() != notification+"\n"+call+"\n" {
			t.Errorf("%s: passed on %.200q, then %v", name, passed.String(), err)
		}
		if strings.Count(answered.String(), "\n") != 1 || !strings.Contains(answered.String(), c.want) {
			t.Errorf("%s: answered %q, want one line with %s", name, answered.String(), c.want)
		}
		if out.unanswered.Load() != 1 {
			t.Errorf("%s: %d calls await an answer, want 1", name, out.unanswered.Load())
		}
	}
}

func TestAToolLearnsWhetherItsResultWasWritten(t *testing.T) {
	reader, broken := io.Pipe()
	reader.Close()
	lineFor := func(result object) []byte {
		line, _ := json.Marshal(object{"result": resultOf(result, nil)})
		return line
	}
	for want, stdout := range map[bool]io.Writer{true: io.Discard, false: broken} {
		var got []bool
		receipts := newReceipts()
		receipts.expect(object{"n": 1}, func(written bool) { got = append(got, written) })
		out := newReplyWriter(stdout, receipts)
		for _, n := range []int{2, 1, 1} {
			_, _ = out.Write(lineFor(object{"n": n})) // the receipt tells of a failure
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("got the receipts %v, want only %v", got, want)
		}
	}
}
