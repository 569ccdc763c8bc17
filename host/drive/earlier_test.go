package drive_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"localterm/host/drive"
	"localterm/host/drive/calls"
	"localterm/host/session"
	"localterm/host/wire"
)

const markedPrompt = "\x1b]133;A\a\n~/src\n$ \x1b]133;B\a\x1b7\x1b[70G12:00:01\x1b8"

// commandWith is what a shell with marks prints for a command, up to its next prompt.
func commandWith(output string, code int) string {
	return fmt.Sprintf("\x1b]133;C\a%s\x1b]133;D;%d\a%s", output, code, markedPrompt)
}

func (t *terminal) goOn(until string) wire.TurnReply {
	reply, _ := t.driver.Turn(caller{}, wire.TurnRequest{Continue: true, Until: until})
	return reply
}

// given is a turn's earlier output and its own, with a bar between them.
func (t *terminal) given(text string) string {
	reply, _ := t.turn(text)
	return *reply.Earlier + "|" + reply.Output
}

func (t *terminal) send(line string) {
	_ = t.driver.Send(caller{}, wire.SendRequest{Input: wire.Input{Text: line}, Enter: true})
	time.Sleep(time.Second)
}

func lines(from, to int) string {
	var all strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&all, "line %d\n", i)
	}
	return all.String()
}

func TestEarlierHasNoPromptThatWasRedrawnOverOutput(t *testing.T) {
	const prompt = "\x1b]133;A\a$ \x1b]133;B\a"
	withTerminal(t, prompt, func(t *testing.T, term *terminal) {
		term.answer = func(line string) { term.print("\x1b]133;C\a" + line + "\x1b]133;D;0\a" + prompt) }
		equal(t, "no final newline", term.given("one"), "|one")
		term.output("\r\x1b[K$ \x1b]133;B\a")
		equal(t, "after a resize", term.given("two"), "|two")
	})
}

func TestEarlierHasNoBarePrompts(t *testing.T) {
	for name, prompt := range map[string]string{"plain": "me@box:~$ ", "marked": markedPrompt} {
		withTerminal(t, "Welcome\n"+prompt, func(t *testing.T, term *terminal) {
			term.answer = func(line string) {
				if name == "marked" {
					term.print(commandWith(strings.Repeat("ran\n", min(len(line), 1)), 0))
					return
				}
				term.print(strings.Repeat("ran\n", min(len(line), 1)) + prompt)
			}
			equal(t, name+": the first turn", term.given("a"), "Welcome|ran")
			equal(t, name+": nothing", term.given("a"), "|ran")
			term.print("CRASH\n$ is no prompt here\n" + prompt)
			equal(t, name+": after a prompt", term.given("a"), "CRASH\n$ is no prompt here|ran")
			term.send("")
			term.send("")
			equal(t, name+": empty lines", term.given("a"), "|ran")
			term.send("ls")
			equal(t, name+": another's command", strings.TrimPrefix(term.given("a"), "me@box:~"), "$ ls\nran|ran")
		})
	}
}

func TestOutputAboveARedrawnPromptIsKept(t *testing.T) {
	withTerminal(t, markedPrompt, func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print(commandWith("", 0)) }
		term.given("a")
		term.print("\nCRASH\n" + strings.TrimPrefix(markedPrompt, "\x1b]133;A\a"))
		equal(t, "the next turn", term.given("a"), "CRASH|")
	})
}

func TestEarlierKeepsItsLastLines(t *testing.T) {
	for _, count := range []int{1000, 30000} { // memory holds the first, and not the second
		withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
			term.given("a")
			term.print(lines(1, count) + "$ ")
			reply, _ := term.turn("a")
			note, kept, _ := strings.Cut(*reply.Earlier, "\n")
			leftOut := count - strings.Count(kept, "\n") - 1
			if count > 1000 && strings.Contains(note, fmt.Sprint(leftOut-1)) {
				leftOut-- // what came after the prompt, in its line, is beyond knowing
			}
			equal(t, "note", note, fmt.Sprintf("[... %d lines left out; read with `localterm tail s --since 1` ...]", leftOut))
			equal(t, "whole lines to the end", strings.HasSuffix(lines(1, count), "\n"+kept+"\n"), true)
			equal(t, "about 4 KB", len(*reply.Earlier) <= 4096 && len(*reply.Earlier) > 3900, true)
		})
	}
}

func TestEarlierKeepsTheEndOfOneLongLine(t *testing.T) {
	withTerminal(t, strings.Repeat("é", 9000)+"end\n$ ", func(t *testing.T, term *terminal) {
		reply, _ := term.turn("a")
		earlier := *reply.Earlier
		equal(t, earlier, strings.HasPrefix(earlier, "[... 1 line left out") && strings.HasSuffix(earlier, "éend") && len(earlier) <= 4096, true)
	})
}

func TestARewrittenLineComesAgain(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print("A: running\nB: running\n") }
		term.given("make")
		term.print("\x1b[2AA: FAILED\x1b[K\n\n$ ")
		equal(t, "the rest", term.goOn("").Output, "A: FAILED")
	})
}

func TestContinueGivesTheRestOnce(t *testing.T) {
	withTerminal(t, markedPrompt, func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print("\x1b]133;C\aone\nFetching...") }
		equal(t, "the turn", term.given("make"), "|one\nFetching...")
		term.print("done\n" + lines(1, 100))
		time.AfterFunc(time.Second, func() { term.print(lines(101, 200)) })
		equal(t, "until", term.goOn("line 200").Output+"\n", "done\n"+lines(1, 200))
		term.print("last\n\x1b]133;D;3\a" + markedPrompt)
		reply := term.goOn("")
		equal(t, "at the prompt", fmt.Sprint(reply.Reason, "|", *reply.Earlier, "|", reply.Output, "|", *reply.CommandExitCode), "prompt||last|3")
		reply = term.goOn("")
		equal(t, "once more", reply.Output == "" && reply.CommandExitCode == nil, true)
		equal(t, "keys", term.keys(), "make\r")
	})
}

func TestATurnThatTypesNothingGivesWhatCame(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print("one\n") }
		term.given("make")
		term.print("two\n")
		equal(t, "at a timeout", term.given("ls"), "two|")
		term.print("three\nGo on? [y/N] ")
		equal(t, "blocked", term.given("ls"), "three|")
		term.answer = func(string) { term.print("four\n$ ") }
		equal(t, "the answer", term.given("y"), "|four")
	})
}

// A leaver has hung up once anything has been typed.
type leaver struct {
	caller
	term *terminal
}

func (l leaver) Gone() bool { return len(l.term.typed) > 0 }

func TestWhatNobodyGotStaysUnread(t *testing.T) {
	withTerminal(t, "Welcome\n$ ", func(t *testing.T, term *terminal) {
		term.answer = func(line string) { term.print("ran " + line + "\n$ ") }
		request := wire.TurnRequest{Input: wire.Input{Text: "a"}}
		_, err := term.driver.Turn(caller{calls.ErrGone}, request)
		equal(t, "the refusal", err, calls.ErrGone)
		_, _ = term.driver.Turn(leaver{term: term}, request)
		equal(t, "the next turn", term.given("b"), "Welcome\n$ a\nran a|ran b")
	})
}

// A retrier is a leaver who comes back for the reply.
type retrier struct {
	leaver
	retry func()
}

func (r *retrier) OnRetry(do func()) { r.retry = do }

func TestWhatARetryGotIsNotGivenAgain(t *testing.T) {
	withTerminal(t, "Welcome\n$ ", func(t *testing.T, term *terminal) {
		term.answer = func(line string) { term.print("ran " + line + "\n$ ") }
		first := &retrier{leaver: leaver{term: term}}
		_, _ = term.driver.Turn(first, wire.TurnRequest{Input: wire.Input{Text: "a"}})
		term.print("late\n$ ")
		first.retry()
		equal(t, "the next turn", term.given("b"), "late|ran b")
		first.retry()
		equal(t, "after a retry of an older turn", term.given("c"), "|ran c")
	})
}

func TestOutputBeforeAFullScreenComesLater(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print("warning\n\x1b[?1049h\x1b[Hfile\n~\x1b[H") }
		equal(t, "the editor", term.given("vi"), "|file\n~")
		term.answer = func(string) { term.print("\x1b[?1049l$ ") }
		equal(t, "its end", term.given(":quit"), "warning|")
	})
}

// A ticking terminal has a background job that gets in just before each echo.
type ticking struct{ *terminal }

func (t ticking) Type(ctx context.Context, keys []byte, from session.Typist) error {
	t.print("tick\n")
	return t.terminal.Type(ctx, keys, from)
}

func TestOutputDuringTypingIsKept(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.driver = drive.New(drive.Config{ID: "s"}, term.model, ticking{term}, term)
		equal(t, "ticks", strings.Count(term.given("hello"), "tick"), 1)
	})
}

func TestAPersonsCommandIsEarlier(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.given("a")
		term.driver.QueueKeys([]byte("cd /\r"), session.Person)()
		time.Sleep(time.Second)
		equal(t, "the turn", term.given("a"), "$ cd /|")
	})
}
