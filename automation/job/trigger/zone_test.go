package trigger

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheZoneIsNamedFromTZ(t *testing.T) {
	for tz, want := range map[string]string{
		"Asia/Tokyo": "Asia/Tokyo", ":Europe/Berlin": "Europe/Berlin", "": "UTC", "/usr/share/zoneinfo/Asia/Calcutta": "Asia/Calcutta",
		"JST-9": "Etc/GMT-9", "UTC0": "Etc/GMT+0", "EST5EDT": "EST5EDT", "Mars/Olympus": "", "CET-1CEST,M3.5.0,M10.5.0/3": "",
	} {
		got, err := zoneOf(tz, true, t.TempDir())
		if got != want || (err != nil) != (want == "") {
			t.Errorf("TZ=%s: got %q, %v, want %q", tz, got, err, want)
		}
	}
}

func TestTheZoneIsNamedFromTheSystem(t *testing.T) {
	etc := t.TempDir()
	localtime, database := filepath.Join(etc, "localtime"), filepath.Join(etc, "zoneinfo")
	expect := func(want string, steps ...error) {
		t.Helper()
		got, err := zoneOf("", false, etc)
		if err = errors.Join(append(steps, err)...); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	expect("UTC")
	expect("", os.WriteFile(localtime, nil, 0o600))
	expect("Europe/Berlin", os.WriteFile(filepath.Join(etc, "timezone"), []byte("Europe/Berlin\n"), 0o600))
	expect("Japan", os.Mkdir(database, 0o700), os.Rename(localtime, database+"/Japan"), os.Symlink("zoneinfo/Japan", localtime))
}
