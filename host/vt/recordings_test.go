package vt

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPublicRecordings(t *testing.T) {
	root := os.Getenv("LOCALTERM_TESTDATA")
	if root == "" {
		t.Skip("LOCALTERM_TESTDATA is not set")
	}
	inputs, _ := filepath.Glob(filepath.Join(root, "vt", "*", "*.in"))
	if len(inputs) == 0 {
		t.Fatalf("no recordings in %s", root)
	}
	for _, path := range inputs {
		base := strings.TrimSuffix(path, ".in")
		t.Run(filepath.Base(base), func(t *testing.T) {
			input, want := readFile(t, path), strings.Split(string(readFile(t, base+".text")), "\n")
			cols, rows := 80, 25
			if size, err := os.ReadFile(base + ".size"); err != nil { // this set was played through a PTY
				input = bytes.ReplaceAll(input, []byte("\n"), []byte("\r\n"))
			} else if _, err := fmt.Sscanf(string(size), "%dx%d", &cols, &rows); err != nil {
				t.Fatal(err)
			}
			whole, resumed := New(cols, rows), New(cols, rows)
			whole.Feed(input)
			for y, row := range whole.Screen() {
				if got, want := row.Text(), strings.TrimRight(want[y], " "); got != want {
					t.Errorf("row %d:\n got %q\nwant %q", y, got, want)
				}
			}
			for step := len(input)/40 + 1; len(input) > 0; input = input[min(step, len(input)):] {
				resumed.Feed(input[:min(step, len(input))])
				resumed = restored(t, resumed)
			}
			sameState(t, resumed, whole)
		})
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
