package question

import (
	"fmt"
	"strings"
	"testing"

	"localterm/host/vt"
)

func (q Question) summary() string {
	parts := []string{q.Text}
	for _, choice := range q.Choices {
		parts = append(parts, choice.Label+"="+choice.Keys)
	}
	return strings.Join(parts, " | ")
}

func TestQuestionsOnALine(t *testing.T) {
	for shown, want := range map[string]string{
		"Overwrite prod.db? [y/N] ":                       "Overwrite prod.db? [y/N] | Yes=y | No=n",
		"Go on (yes/no/[fingerprint])? ":                  "Go on (yes/no/[fingerprint])? | Yes=yes | No=no",
		"Quit anyway? (y or n) ":                          "Quit anyway? (y or n) | Yes=y | No=n",
		"Sure? y/n: ":                                     "Sure? y/n: | Yes=y | No=n",
		"Keep [Yn] ":                                      "Keep [Yn] | Yes=y | No=n",
		"(1/2) Stage [y,n,j,J,/,?]? ":                     "(1/2) Stage [y,n,j,J,/,?]? | Yes=y | No=n | j=j | J=J",
		"replace a? [y]es, [n]o, [A]ll: ":                 "replace a? [y]es, [n]o, [A]ll: | yes=y | no=n | All=A",
		"Add it? (Y)es/(N)o [Yes]: ":                      "Add it? (Y)es/(N)o [Yes]: | Yes=Y | No=N",
		"Size (small|large): ":                            "Size (small|large): | small=small | large=large",
		"Date (mm/dd/yyyy): ":                             "Date (mm/dd/yyyy): ",
		"Folder [src/main]: ":                             "Folder [src/main]: ",
		"Folder [src/main/java]: ":                        "Folder [src/main/java]: ",
		"Delete file(s) now? ":                            "Delete file(s) now? ",
		"Press Enter to go on":                            "Press Enter to go on | Continue=Enter",
		"1) apple\n2) banana split\n#? ":                  "#? | apple=1 | banana split=2",
		"Which?\n1) a   3) c\n2) b   4) d\n#? ":           "Which? | a=1 | b=2 | c=3 | d=4",
		"Go on?\n❯ 1. Yes\n  2. No\n":                     "Go on? | Yes=1 | No=2",
		"[1] old\n[2] new\n\nChoice: ":                    "Choice: | old=1 | new=2",
		"1) a\n2) b\n#? 7\n#? 8\nNo such thing\n#? 9\n#?": "#? | a=1 | b=2",
		"1. Fetch\n2. Build\nName: ":                      "Name: ",
		"1. Fetch\n2. Build\n":                            "",
		"Save it?\n[Y]es, (N)o: ":                         "Save it? [Y]es, (N)o: | Yes=Y | No=N",
		"Press Enter to continue\n":                       "Press Enter to continue | Continue=Enter",
		"Press Enter to run the tests\n":                  "",
		"继续吗？\n":                                          "继续吗？",
		"Go on? (y/n)\n> ":                                "Go on? (y/n) | Yes=y | No=n",
	} {
		lines := strings.Split(shown, "\n")
		got := OnLine(lines[:len(lines)-1], lines[len(lines)-1]).summary()
		if got != strings.TrimSpace(want) {
			t.Errorf("%q:\n got %s\nwant %s", shown, got, want)
		}
	}
}

// draw makes a screen of text in which { and } enclose what is marked, and @ is the cursor. Without one, that is hidden.
func draw(text string) Screen {
	terminal := vt.New(50, 16)
	sequences := strings.NewReplacer("\n", "\r\n", "{", "\x1b[44m", "}", "\x1b[m", "@", "\x1b7").Replace(text)
	if strings.Contains(text, "@") {
		sequences += "\x1b8"
	} else {
		sequences += "\x1b[?25l"
	}
	terminal.Feed([]byte(sequences))
	return ScreenOf(terminal)
}

func TestMenusAndWhatIsSelected(t *testing.T) {
	lastRow := "\x1b[16H{main" + strings.Repeat(" ", 46) + "}"
	for name, c := range map[string]struct{ screen, menu, selected string }{
		"inquirer": {
			"? Fruit (Use arrow keys)\n  apple\n❯ pear\n- fig (disabled)\n  plum\n\n↑↓ navigate",
			"Fruit | apple=Up Enter | pear=Enter | plum=Down Enter", "2,2 pear",
		},
		"check boxes": {"? Fruit\n❯◉ apple\n ◯ pear", "Fruit | apple=Enter | pear=Down Space Enter", "1,3 apple"},
		"clack":       {"◆  Fruit\n│  ○ apple\n│  ● pear\n└", "Fruit | apple=Up Enter | pear=Enter", "2,5 pear"},
		"an agent in a box": {
			"● Bash(ls)\n╭────────────╮\n│ Proceed?   │\n│ ❯ 1. Yes   │\n│   2. Yes,  │\n│      always│\n│   3. No    │\n╰────────────╯",
			"Proceed? | Yes=Enter | Yes,=Down Enter | No=Down Down Enter", "3,4 Yes",
		},
		"an agent's command before the list": {
			"  Run this?\n\n  $ ls\n\n› 1. Yes (y)\n  2. No (esc)\n\n  Press enter to confirm",
			"Run this? | Yes (y)=Enter | No (esc)=Down Enter", "4,2 Yes (y)",
		},
		"fzf":           {"  plum\n{> pear}\n  apple\n  3/3 ───\n> @", "Choose one | apple=Down Enter | pear=Enter | plum=Up Enter", "1,2 pear"},
		"fzf, reversed": {"> @\n  2/3 ───\n  Fruit\n{> apple}\n{ } pear", "Fruit | apple=Enter | pear=Down Enter", "3,2 apple"},
		"buttons": {
			"┌──────────────┐\n│ Peel         │\n│ it?          │\n│ <Yes> {<@No>}   │\n└──────────────┘",
			"Peel it? | Yes=Left Enter | No=Enter", "3,8 <No>",
		},
		"bare buttons": {
			"┃ an older message\n\n┃ △ Permission required\n┃ $ ls\n┃\n┃  Allow once  { Always }  Reject    ⇆ select",
			"△ Permission required $ ls | Allow once=Left Enter | Always=Enter | Reject=Right Enter", "5,16 Always",
		},
		"beside a scroll bar": {
			"Proceed?\x1b[999G█\n› 1. Yes\x1b[999G█\n  2. No\x1b[999G│",
			"Proceed? | Yes=Enter | No=Down Enter", "1,2 Yes",
		},
		"tabs": {" Files  { Branches }  Stash", "", "0,9 Branches"},
		"whiptail's list": {
			"┌────────────────┐\n│ Fruit?         │\n│   {@a apple}      │\n│   b pear       │\n│                │\n│ <Ok> <Cancel>  │\n└────────────────┘",
			"Fruit? | a apple=Enter | b pear=Down Enter | Cancel=Tab Tab Enter", "2,4 a apple",
		},
		"a bar":               {"Which?\n\n  apple\n  {pear}", "Which? | apple=Up Enter | pear=Enter", "3,2 pear"},
		"a table":             {"{PID}\x1b[42m CPU}\n1 init\n{2 sh    }\n3 top\nF1{Help}F2{Setup}F3{Quit}", "", "2,0 2 sh"},
		"a status bar":        {"$ @" + lastRow, "", ""},
		"a bar in tmux":       {"Which?\n\n  apple\n  {pear}" + lastRow, "Which? | apple=Up Enter | pear=Enter", "3,2 pear"},
		"a list's last row":   {lastRow, "", "15,0 main"},
		"a window":            {"{one  }\n{two  }\n{three}", "", ""},
		"an answered menu":    {"Proceed?\n❯ 1. Yes\n  2. No\n─────\n❯ \n─────", "", ""},
		"a draft of two rows": {"Anything else?\n› fix it\n  and test it@", "", ""},
		"a chat's answer":     {"● It works\n  as it should", "", ""},
		"a REPL":              {">>> x\n    1\n>>> @", "", ""},
		"a fraction":          {"> (/ 1 2)\n1/2\n> @", "", ""},
		"a box left behind":   {"┌──────┐\n│ Go?  │\n│ <OK> │\n└──────┘\n$ @", "", ""},
		"markup":              {"<html> <body>@\n~\n~", "", ""},
	} {
		screen := draw(c.screen)
		menu, _ := screen.Menu()
		if got := menu.summary(); got != c.menu {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.menu)
		}
		var spans []string
		for _, span := range screen.Highlighted() {
			spans = append(spans, fmt.Sprintf("%d,%d %s", span.Row, span.Col, span.Text))
		}
		if got := strings.Join(spans, "; "); got != c.selected {
			t.Errorf("%s: %q is highlighted, want %q", name, got, c.selected)
		}
	}
}

func FuzzAnyScreenCanBeRead(f *testing.F) {
	for _, seed := range []string{"", ">", "│<>│", "┌\r\n│<> <a│\r\n", "1/1\r\n>", "\x1b[9;12H❯", "日本\r\n❯ 1. 語\r\n  2.", "[", "(y)e", "1) \r\n2) \r\n?"} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, output string) {
		terminal := vt.New(12, 6)
		terminal.Feed([]byte(output))
		ScreenOf(terminal).Highlighted()
		OnLine(strings.Split(terminal.ScreenText(), "\n"), terminal.BeforeCursor())
	})
}
