package client

import (
	"testing"

	"localterm/host/text"
	"localterm/registry"
)

func FuzzCursor(f *testing.F) {
	full := screenCursor(100)
	short := shortForm(full)
	f.Add("0", "")
	f.Add(full.String(), "")
	f.Add("7..AAAA.2", "")
	f.Add(short, "\n"+short+" "+full.String())
	noFiles := registry.Dir(f.TempDir())
	f.Fuzz(func(t *testing.T, shown, stored string) {
		if found, ok := findCursor([]byte(stored), shown); ok && shortForm(found) != shown {
			t.Errorf("%q has found the cursor %q", shown, found)
		}
		cursor, err := resolveCursor(noFiles, shown)
		if err != nil {
			return
		}
		if cursor.First() < 0 {
			t.Errorf("%q begins at line %d", shown, cursor.First())
		}
		again, err := text.ParseCursor(cursor.String())
		if err != nil || again.String() != cursor.String() {
			t.Errorf("%q reads back as %q, %v", cursor, again, err)
		}
	})
}
