package remote

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"localterm/host/wire"
	"localterm/registry/testkit"
)

// transcript is what a far end says: the greeting, then frames given as their kind and payload.
func transcript(protocol int, frames ...string) []byte {
	stderr := bytes.NewBufferString("\n" + greeting + strconv.Itoa(protocol) + " test\n")
	for _, frame := range frames {
		_ = wire.WriteFrame(stderr, frame[0], []byte(frame[1:])) // a buffer takes all
	}
	return stderr.Bytes()
}

// replaying is a remote whose first link says first and runs then, and whose later links say later.
func replaying(t *testing.T, first []byte, then string, later []byte) Remote {
	dir := t.TempDir()
	for name, content := range map[string][]byte{"first": first, "later": later} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Remote{Name: "box", Command: []string{"sh", "-c", `cd "$0"; [ -e first ] || exec cat later; cat first; rm first; ` + then, dir}}
}

func runOn(t *testing.T, r Remote) (printed string, status int, err error) {
	var out, notes strings.Builder
	outcome, err := r.Run(t.Context(), Call{Stdout: &out, Stderr: &notes, Recovery: Repeat})
	return out.String(), outcome.Status, err
}

func shorten(t *testing.T, limit *time.Duration, to time.Duration) {
	before := *limit
	*limit = to
	t.Cleanup(func() { *limit = before })
}

func TestOutputComesOnceWhereverTheLinkDrops(t *testing.T) {
	whole := transcript(Protocol, "oone ", "otwo", "x3")
	for cut := len(transcript(Protocol)); cut < len(whole); cut++ {
		if printed, status, err := runOn(t, replaying(t, whole[:cut], "", whole)); printed != "one two" || status != 3 || err != nil {
			t.Errorf("cut at %d: %q, status %d, %v", cut, printed, status, err)
		}
	}
}

func TestLaterProtocolIsUnderstood(t *testing.T) {
	if printed, _, err := runOn(t, replaying(t, transcript(Protocol+1, "?news", "oanswer", "x0"), "", nil)); printed != "answer" || err != nil {
		t.Errorf("%q, %v", printed, err)
	}
}

func TestSilentLinkCountsAsDropped(t *testing.T) {
	shorten(t, &silenceLimit, 200*time.Millisecond)
	r := replaying(t, transcript(Protocol), "exec sleep 3600", transcript(Protocol, "oanswer", "x0"))
	if printed, _, err := runOn(t, r); printed != "answer" || err != nil {
		t.Errorf("%q, %v", printed, err)
	}
}

func TestRepeatsComeToAnEnd(t *testing.T) {
	shorten(t, &repeatLimit, 200*time.Millisecond)
	for name, later := range map[string][]byte{"stays down": nil, "drops each time": transcript(Protocol, "opart")} {
		printed, _, err := runOn(t, replaying(t, transcript(Protocol), "", later))
		if printed != "" || err == nil || !strings.Contains(err.Error(), "may or may not") {
			t.Errorf("a link that %s: %q, %v", name, printed, err)
		}
	}
}

// A pager takes output only once the far end has written three heartbeats to the file "heard".
type pager struct {
	t   *testing.T
	dir string
}

func (p pager) Write(text []byte) (int, error) {
	testkit.Eventually(p.t, "the pulses", func() bool {
		heard, _ := os.ReadFile(filepath.Join(p.dir, "heard"))
		return bytes.Count(heard, wire.AppendFrame(nil, frameHeartbeat, nil, nil)) >= 3
	})
	return len(text), nil
}

func TestCallerPulsesWhileItsOutputIsBlocked(t *testing.T) {
	shorten(t, &heartbeatInterval, 10*time.Millisecond)
	r := replaying(t, transcript(Protocol, "oanswer", "x0"), "exec cat >heard", nil)
	if _, err := r.Run(t.Context(), Call{Stdout: pager{t, r.Command[3]}}); err != nil {
		t.Error(err)
	}
}
