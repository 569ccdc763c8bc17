package client

import (
	"os"
	"strconv"
	"testing"

	"localterm/host/text"
	"localterm/registry"
)

func screenCursor(next int64) text.Cursor {
	cursor := text.Cursor{Next: next}
	for line := next - 200; line < next; line++ {
		cursor.Seen = append(cursor.Seen, text.DigestOf(strconv.FormatInt(line, 10)))
	}
	return cursor
}

func wantCursor(t *testing.T, dir registry.Dir, shown string, want text.Cursor) {
	t.Helper()
	got, err := resolveCursor(dir, shown)
	if err != nil || got.String() != want.String() {
		t.Fatalf("%s is %v, %v; want %v", shown, got, err, want)
	}
}

func TestShortCursorsOutlastARollAndThenRepeatTheirScreen(t *testing.T) {
	dir := registry.Dir(t.TempDir())
	first := screenCursor(1000)
	short := shortenCursor(dir, first.String())
	if len(short) > 20 {
		t.Errorf("the cursor is %s", short)
	}
	perFile := int64(maxCursorsBytes / len(first.String()))
	for i := range 2*perFile + 10 {
		if i <= perFile+10 {
			wantCursor(t, dir, short, first)
		}
		shortenCursor(dir, screenCursor(2000+i).String())
	}
	wantCursor(t, dir, short, text.Cursor{Next: first.Next, Seen: make([]text.Digest, len(first.Seen))})
}

func TestCursorsSurviveAFullDisk(t *testing.T) {
	dir, cursor := registry.Dir(t.TempDir()), screenCursor(1000)
	unwritable := registry.Dir(dir.Path("missing"))
	wantCursor(t, unwritable, shortenCursor(unwritable, cursor.String()), cursor)

	shortenCursor(dir, cursor.String())
	if err := os.Truncate(dir.Path(cursorsFile), 104); err != nil {
		t.Fatal(err)
	}
	wantCursor(t, dir, shortenCursor(dir, cursor.String()), cursor)
}

func TestFormsOfCursors(t *testing.T) {
	dir := registry.Dir(t.TempDir())
	wantCursor(t, dir, "17", text.Cursor{Next: 17})
	for _, shown := range []string{"-1", "5-6-00000000", "5-x-00000000", "5-4-0", "5-4", "99999999999-99999999999-00000000"} {
		if _, err := resolveCursor(dir, shown); err == nil {
			t.Errorf("%s was taken for a cursor", shown)
		}
	}
}
