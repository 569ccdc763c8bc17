package appearance

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"localterm/registry"
)

func storeWith(t *testing.T, content string) Store {
	t.Helper()
	s := Store{registry.Home(t.TempDir())}
	for _, name := range []string{themesFile, fontsFile} {
		if err := os.WriteFile(s.Home.Path(name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestBuiltInsAreWholeAndTheLastFourLight(t *testing.T) {
	all := new(ThemeSettings).All()
	if len(all) != 20 || all[0].ID != defaultTheme {
		t.Fatalf("got %d themes, from %s on", len(all), all[0].ID)
	}
	for i, theme := range all {
		if ground, _ := parseHex(theme.Colors["background"]); len(normalizeColors(theme.Colors)) != 21 || (ground[1] > 128) != (i >= 16) {
			t.Errorf("%s has %v", theme.ID, theme.Colors)
		}
	}
}

func TestNodeFilesOpenAsTheyAre(t *testing.T) {
	s := Store{registry.Home(publicFile(t, "node-home"))}
	themes, err := s.Themes()
	if shown := themes.Shown(true); err != nil || shown.Name != "Dracula" || shown.Colors["magenta"] != "#ff79c6" || len(shown.Colors) != 20 {
		t.Errorf("got %v, %v", shown, err)
	}
	if fonts, err := s.Fonts(); err != nil || fonts != (Fonts{FontSettings{ActiveID: "jetbrains-mono", Ligatures: true}, true}) {
		t.Errorf("got %v, %v", fonts, err)
	}
}

func TestOneFlawCostsOnlyItself(t *testing.T) {
	s := storeWith(t, `{"version":1,"activeThemeId":"mine","darkThemeId":"gone","activeFontId":"gone","nerdFontEnabled":true,"customThemes":[
		{"id":"nord","name":"Impostor"},{"id":"mine","name":"`+strings.Repeat("n", 99)+`","colors":{"red":"#12345","blue":"#00F"}}]}`)
	themes, err := s.Themes()
	if shown := themes.Shown(true); err != nil || len(themes.Custom) != 1 || len(shown.Name) != maxName || len(shown.Colors) != 1 ||
		themes.DarkID != defaultTheme || themes.LightID != defaultLight {
		t.Errorf("got %v, %v", themes, err)
	}
	if fonts, err := s.Fonts(); err != nil || fonts.ActiveID != defaultFont || !fonts.NerdFont {
		t.Errorf("got %v, %v", fonts, err)
	}
}

func TestAnUnreadableFileIsNeverOverwritten(t *testing.T) {
	for _, content := range []string{`{"activeThemeId":"nord",`, `{"version":2,"activeThemeId":"nord"}`} {
		s := storeWith(t, content)
		if themes, err := s.Themes(); err == nil || themes.ActiveID != defaultTheme || themes.Initialized {
			t.Errorf("%s reads as %v, %v", content, themes, err)
		}
		_, themesErr := s.MigrateThemes(ThemeSettings{})
		_, fontsErr := s.SetFonts(FontChange{NerdFont: new(true)})
		for name, err := range map[string]error{themesFile: themesErr, fontsFile: fontsErr} {
			if kept, _ := os.ReadFile(s.Home.Path(name)); err == nil || !strings.Contains(err.Error(), name) || string(kept) != content {
				t.Errorf("%s is now %s, after %v", name, kept, err)
			}
		}
	}
}

func TestImportsAtOnceAreAllKeptUpToTheLimit(t *testing.T) {
	s := Store{registry.Home(t.TempDir())}
	var imports sync.WaitGroup
	for importer := range 4 {
		imports.Go(func() {
			for i := range maxCustom / 4 {
				if _, err := s.Import([]byte(`{"red":"#f00"}`), fmt.Sprintf("%d-%d.json", importer, i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	imports.Wait()
	_, err := s.Import([]byte(sampleJSON), "")
	if themes, _ := s.Themes(); !errors.Is(err, ErrFull) || len(themes.Custom) != maxCustom || s.Chosen(themes) {
		t.Errorf("%d themes, then %v; chosen: %v", len(themes.Custom), err, s.Chosen(themes))
	}
	if themes, err := s.SetTheme(defaultTheme); err != nil || !s.Chosen(themes) {
		t.Errorf("the default theme cannot be chosen: %v", err)
	}
}

func TestAThemeIsStoredOnce(t *testing.T) {
	s := Store{registry.Home(t.TempDir())}
	edited := strings.Replace(sampleJSON, "FF0080", "000000", 1)
	ids := map[string]string{}
	for i, content := range []string{sampleJSON, edited, sampleJSON, edited} {
		theme, err := s.Import([]byte(content), "")
		wantName := []string{"Dusk", "Dusk 2"}[i%2]
		if err != nil || theme.Name != wantName || i >= 2 && theme.ID != ids[content] {
			t.Errorf("import %d gave %v, %v", i, theme, err)
		}
		ids[content] = theme.ID
	}
	if themes, _ := s.Themes(); len(themes.Custom) != 2 {
		t.Errorf("stored: %v", themes.Custom)
	}
}

func TestAPartialThemeIsLegible(t *testing.T) {
	for _, given := range []Colors{{"background": "#ffffff"}, {"background": "#000000"}, {"foreground": "#111111"}, {"foreground": "#eeeeee"}} {
		settings := ThemeSettings{ActiveID: "mine", Custom: []Theme{{ID: "mine", Colors: given}}}
		all := settings.All()
		for _, theme := range []Theme{settings.Shown(true), all[len(all)-1]} {
			ground, _ := parseHex(theme.Colors["background"])
			for _, key := range []string{"foreground", "yellow", "cyan"} {
				ink, ok := parseHex(theme.Colors[key])
				if !ok || isLight(ink) == isLight(ground) {
					t.Errorf("given %v, %s is %q on %s", given, key, theme.Colors[key], theme.Colors["background"])
				}
			}
		}
		if len(given) != 1 {
			t.Errorf("the stored colours have become %v", given)
		}
	}
}
