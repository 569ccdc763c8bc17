package calls

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/host/wire"
)

func keysPath(t *testing.T) string { return filepath.Join(t.TempDir(), "keys") }

func present(key string) Request { return Request{Key: key, HungUp: func() bool { return false }} }

func join(t *testing.T, table *Table, request Request) *Try {
	t.Helper()
	try, err := table.Join(request)
	if err != nil {
		t.Fatal(err)
	}
	return try
}

func typing(reply string) func(Caller) Result {
	return func(caller Caller) Result {
		if err := caller.BeforeTyping(); err != nil {
			return Result{Err: err}
		}
		return Result{Reply: reply, Bytes: len(reply)}
	}
}

// ask makes one whole try, as a handler does.
func ask(table *Table, request Request, work func(Caller) Result) (string, error) {
	try, err := table.Join(request)
	if err != nil {
		return "", err
	}
	defer try.Leave()
	if try.First {
		try.Run(work)
	}
	return Await[string](context.Background(), try)
}

func wantReply(t *testing.T, table *Table, key, offered, want string) {
	t.Helper()
	if got, err := ask(table, present(key), typing(offered)); got != want || err != nil {
		t.Fatalf("key %q gave %.20q, %v; want %.20q", key, got, err, want)
	}
}

func wantError(t *testing.T, table *Table, request Request, want error) {
	t.Helper()
	if _, err := ask(table, request, typing("again")); !errors.Is(err, want) {
		t.Fatalf("key %q gave %v, want %v", request.Key, err, want)
	}
}

func TestARepeatGetsTheFirstResult(t *testing.T) {
	table := NewTable(keysPath(t))
	wantReply(t, table, "k", "first", "first")
	wantReply(t, table, "k", "second", "first")
	wantReply(t, table, "", "first", "first")
	wantReply(t, table, "", "second", "second")

	other := present("k")
	other.Content = 1
	wantError(t, table, other, errOtherContent)
}

func TestFingerprintsDiffer(t *testing.T) {
	seen := map[uint64]bool{}
	for _, print := range []uint64{
		Fingerprint("send", []byte("a"), false), Fingerprint("send", []byte("b"), false),
		Fingerprint("send", []byte("a"), true), Fingerprint("turn", []byte("a"), false),
	} {
		seen[print] = true
	}
	if len(seen) != 4 || !seen[Fingerprint("send", []byte("a"), false)] {
		t.Errorf("got %v", seen)
	}
}

func TestACallThatTypedNothingIsForgotten(t *testing.T) {
	late, gone := present("k"), present("k")
	late.Deadline = time.Now().Add(-time.Millisecond)
	gone.HungUp = func() bool { return true }
	path := keysPath(t)
	table := NewTable(path)
	wantError(t, table, late, ErrLate)
	wantError(t, table, late, context.DeadlineExceeded)
	wantError(t, table, gone, ErrGone)
	if _, err := os.Stat(path); err == nil {
		t.Error("a key that typed nothing was stored")
	}
	wantReply(t, table, "k", "fresh", "fresh")
}

func TestACallThatFailedWhileTypingIsNotRepeated(t *testing.T) {
	table := NewTable(keysPath(t))
	cut := func(caller Caller) Result { return Result{Err: errors.Join(caller.BeforeTyping(), errors.New("cut"))} }
	for _, want := range []string{"cut", "may have run"} {
		if _, err := ask(table, present("k"), cut); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhoKeepsACallAlive(t *testing.T) {
	table := NewTable(keysPath(t))
	first := join(t, table, present("k"))
	second := join(t, table, present("k"))
	first.Leave()
	if second.First || first.call.Gone() {
		t.Fatal("the second try has not taken the call over")
	}
	second.Leave()

	third := join(t, table, present("k"))
	if !third.First || !errors.Is(first.call.BeforeTyping(), ErrGone) {
		t.Fatal("an abandoned call has come back to life")
	}
	if err := third.Accept(); err != nil {
		t.Fatal(err)
	}
	third.Leave()
	if third.call.Gone() || third.call.BeforeTyping() != nil || join(t, table, present("k")).First {
		t.Fatal("an accepted call does not go on alone")
	}
}

func TestAKeyOutlastsItsResult(t *testing.T) {
	for name, key := range map[string]string{"chosen": "k", "made up": wire.MadeUpKey()} {
		t.Run(name, func(t *testing.T) {
			table := NewTable(keysPath(t))
			wantReply(t, table, key, "", "")
			for range keptResults {
				wantReply(t, table, wire.MadeUpKey(), "", "")
			}
			wantError(t, table, present(key), errSpent)
		})
	}
	table := NewTable(keysPath(t))
	large := strings.Repeat("x", keptResultBytes+1)
	wantReply(t, table, "a", large, large)
	wantReply(t, table, "a", "", large)
	wantReply(t, table, "b", large, large)
	wantError(t, table, present("a"), errSpent)
}

func TestOnlyChosenKeysReachTheDiskAndBeforeTheFirstByte(t *testing.T) {
	path := keysPath(t)
	table := NewTable(path)
	wantReply(t, table, wire.MadeUpKey(), "", "")
	if _, err := os.Stat(path); err == nil {
		t.Error("a made-up key was stored")
	}
	if err := join(t, table, present("k")).call.BeforeTyping(); err != nil {
		t.Fatal(err)
	}
	wantError(t, NewTable(path), present("k"), errSpent)
	wantReply(t, NewTable(path), "other", "typed", "typed")
}

func TestADiskThatRefusesStopsNothingAndCatchesUp(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not yet")
	path := filepath.Join(folder, "keys")
	table := NewTable(path)
	wantReply(t, table, "a", "first", "first")
	wantReply(t, table, "a", "second", "first")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	wantReply(t, table, "b", "", "")
	wantError(t, NewTable(path), present("a"), errSpent)
}

func TestTheFileKeepsTheLatestKeysAcrossHosts(t *testing.T) {
	const limit = 4
	path := keysPath(t)
	for n := range 3 * limit {
		keys := usedKeys{path: path, limit: limit}
		for earlier := range n + 1 {
			want := earlier < n && earlier >= n-limit
			if got, err := keys.has(fmt.Sprint(earlier)); got != want || err != nil {
				t.Fatalf("after %d keys, has(%d) = %v, %v", n, earlier, got, err)
			}
		}
		keys.add(fmt.Sprint(n))
	}
	if data, _ := os.ReadFile(path); len(data) != limit*recordBytes {
		t.Errorf("the file has %d bytes", len(data))
	}
}

func TestADamagedFileTakesNewKeys(t *testing.T) {
	for _, content := range []string{"torn", strings.Repeat("\xff", 5*recordBytes+3), strings.Repeat("\x00", 3*recordBytes)} {
		path := keysPath(t)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		wantReply(t, NewTable(path), "k", "typed", "typed")
		wantError(t, NewTable(path), present("k"), errSpent)
	}
}

func TestOnlyARetryThatGetsTheResultIsReported(t *testing.T) {
	table := NewTable(keysPath(t))
	hungUp := false
	retries := 0
	leaver := Request{Key: "k", HungUp: func() bool { return hungUp }}
	_, _ = ask(table, leaver, func(caller Caller) Result {
		result := typing("first")(caller)
		hungUp = true
		caller.OnRetry(func() { retries++ })
		return result
	})
	wantReply(t, table, "k", "second", "first")
	if retries != 1 {
		t.Errorf("%d retries were reported", retries)
	}
}
