package keys

import (
	"strings"
	"testing"
)

func TestAMistypedKeyIsRefusedWithTheNearestName(t *testing.T) {
	for names, want := range map[string]string{
		"Ctlr-C": "Ctrl-C", "ctrl-c": "Ctrl-c", "Ctrl+D": "Ctrl-D", "Control-Alt-x": "Ctrl-Alt-x", "Shift-Tba": "Shift-Tab", "Shfit-Tab": "Shift-Tab",
		"Down Dwon": "Down", "Entr": "Enter", "ENTER": "Enter", "y enter": "Enter", "down down": "Down", "Escpae": "Escape",
		"PgDn": "PageDown", "ArrowUp": "Up", "Backspce": "Backspace", "Downn": "Down", "f5": "F5",
	} {
		if err := Check(names); err == nil || !strings.Contains(err.Error(), "did you mean "+want+"?") {
			t.Errorf("%q: got %v, want %s", names, err, want)
		}
	}
	for _, names := range []string{
		"Escape :wq Enter", "Ctrl-C C-a M-Left F12 KP5", "up Enter", "echo Space end Enter", "Town Tag Done Let Center Deleted",
		"alt-text C-style x-ray --force a+b", "E nter", "日本語",
	} {
		if err := Check(names); err != nil {
			t.Errorf("%q: %v", names, err)
		}
	}
}
