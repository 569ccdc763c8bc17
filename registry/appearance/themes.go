package appearance

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// Auto stands for the light or the dark theme, as the viewer's system has it.
const Auto = "auto"

const (
	themesFile = "themes.json"
	// chosenFile exists once the owner has picked a theme, which may be the default one.
	// It is apart from themesFile, whose format is shared with the Node localterm.
	chosenFile = "theme.chosen"

	defaultTheme = "vesper"
	defaultLight = "github-light"
	darkFallback = "github-dark"
	maxCustom    = 64
	maxName      = 64
	maxSource    = 128
)

// Theme is a named set of colours.
type Theme struct {
	ID     string `json:"id" is:"required,min=1,max=64"`
	Name   string `json:"name" is:"required,min=1,max=64"`
	Source string `json:"source" is:"required,min=1,max=128"`
	Colors Colors `json:"colors" is:"required"`
}

// ThemeSettings is what themes.json holds.
type ThemeSettings struct {
	ActiveID string  `json:"activeThemeId" is:"required,min=1,max=64"`
	LightID  string  `json:"lightThemeId" is:"min=1,max=64"`
	DarkID   string  `json:"darkThemeId" is:"min=1,max=64"`
	Custom   []Theme `json:"customThemes" is:"required,max=64"`
}

// Themes is the settings, and whether they have ever been stored.
type Themes struct {
	ThemeSettings
	Initialized bool `json:"initialized"`
}

type storedThemes struct {
	atomicfile.Versioned
	ThemeSettings
}

// All lists the built-in themes, then the custom ones.
func (t *ThemeSettings) All() (all []Theme) {
	for id, rest := range builtIns() {
		all = append(all, parseBuiltIn(id, rest))
	}
	for _, theme := range t.Custom {
		all = append(all, theme.legible())
	}
	return all
}

func (t *ThemeSettings) find(id string) (Theme, bool) {
	for builtIn, rest := range builtIns() {
		if builtIn == id {
			return parseBuiltIn(id, rest), true
		}
	}
	if i := slices.IndexFunc(t.Custom, func(theme Theme) bool { return theme.ID == id }); i >= 0 {
		return t.Custom[i], true
	}
	return Theme{}, false
}

func (t *ThemeSettings) checkExists(id string) error {
	if _, ok := t.find(id); !ok {
		return fmt.Errorf("%w theme: %.100q (see `localterm theme list`)", ErrUnknown, id)
	}
	return nil
}

// Shown is the theme in force where the system is dark, or light.
func (t *ThemeSettings) Shown(dark bool) Theme {
	id := t.ActiveID
	if id == Auto && dark {
		id = t.DarkID
	} else if id == Auto {
		id = t.LightID
	}
	theme, _ := t.find(id) // normalize has made sure that it exists
	return theme.legible()
}

// legible fills the gaps in a theme that sets its background or its foreground, with colours that can be read beside those.
// A terminal's own colours suit only its own background.
func (t Theme) legible() Theme {
	colors := maps.Clone(t.Colors)
	ground, hasBackground := parseHex(colors["background"])
	ink, hasForeground := parseHex(colors["foreground"])
	if !hasBackground && !hasForeground {
		return t
	}
	fallbackID := darkFallback
	if hasBackground && isLight(ground) || !hasBackground && !isLight(ink) {
		fallbackID = defaultLight
	}
	fallback, _ := new(ThemeSettings).find(fallbackID)
	for _, name := range colorNames[:cursor] {
		colors[name.key] = cmp.Or(colors[name.key], fallback.Colors[name.key])
	}
	t.Colors = colors
	return t
}

// normalize makes each custom theme valid and its id unique, and has each setting name a theme.
func (t *ThemeSettings) normalize() {
	written := t.Custom
	t.Custom = []Theme{}
	for _, theme := range written {
		_, taken := t.find(theme.ID)
		if taken || theme.ID == Auto || theme.ID == "" {
			continue
		}
		name := cmp.Or(oneLine(theme.Name, maxName), unnamed)
		source := cmp.Or(oneLine(theme.Source, maxSource), imported)
		t.Custom = append(t.Custom, Theme{theme.ID, name, source, normalizeColors(theme.Colors)})
	}
	if t.ActiveID != Auto && t.checkExists(t.ActiveID) != nil {
		t.ActiveID = defaultTheme
	}
	if t.checkExists(t.LightID) != nil {
		t.LightID = defaultLight
	}
	if t.checkExists(t.DarkID) != nil {
		t.DarkID = defaultTheme
	}
}

// Themes reads the themes. With an error come the defaults.
func (s Store) Themes() (Themes, error) {
	var stored storedThemes
	found, err := fileOf[storedThemes](s, themesFile).ReadInto(&stored)
	if !found {
		stored = storedThemes{}
	}
	stored.normalize()
	return Themes{stored.ThemeSettings, found}, err
}

// Chosen is true once the owner has picked a theme, be it the default one.
func (s Store) Chosen(t Themes) bool {
	_, err := os.Stat(s.Home.Path(chosenFile))
	wasPicked := t.Initialized && err == nil
	return wasPicked || t.ActiveID != defaultTheme
}

func (s Store) updateThemes(change func(*Themes) error) (Themes, error) {
	var themes Themes
	file := fileOf[storedThemes](s, themesFile)
	err := update(s, file, func(stored *storedThemes) error {
		stored.normalize()
		themes = Themes{stored.ThemeSettings, file.Exists()}
		if err := change(&themes); err != nil {
			return err
		}
		themes.normalize()
		themes.Initialized = true
		stored.ThemeSettings = themes.ThemeSettings
		return nil
	})
	return themes, err
}

// SetTheme makes a theme, or Auto, the active one.
func (s Store) SetTheme(id string) (Themes, error) {
	return s.updateThemes(func(t *Themes) error {
		if err := t.checkExists(id); err != nil && id != Auto {
			return err
		}
		t.ActiveID = id
		return os.WriteFile(s.Home.Path(chosenFile), nil, 0o600)
	})
}

// SetSystemThemes chooses what Auto stands for.
func (s Store) SetSystemThemes(lightID, darkID string) (Themes, error) {
	return s.updateThemes(func(t *Themes) error {
		if lightID == Auto || darkID == Auto {
			return fmt.Errorf("%w theme: auto cannot stand for itself", ErrUnknown)
		}
		t.LightID, t.DarkID = lightID, darkID
		return cmp.Or(t.checkExists(lightID), t.checkExists(darkID))
	})
}

// Import stores the theme in a file's content. It does not become active. One that is stored already is returned as it is.
func (s Store) Import(content []byte, filename string) (Theme, error) {
	theme, err := parseTheme(content, filename)
	if err != nil {
		return theme, err
	}
	theme.ID = "custom-" + strconv.FormatInt(time.Now().UnixMilli(), 36) + "-" + strings.ToLower(rand.Text()[:6])
	_, err = s.updateThemes(func(t *Themes) error {
		var isStored bool
		theme, isStored = t.placeFor(theme)
		if isStored {
			return nil
		}
		if len(t.Custom) >= maxCustom {
			return fmt.Errorf("%w: the limit is %d, so delete one first", ErrFull, maxCustom)
		}
		t.Custom = append(t.Custom, theme)
		return nil
	})
	return theme, err
}

// placeFor gives the stored theme that equals this one, or else this one under a name that no other custom theme has.
func (t *ThemeSettings) placeFor(theme Theme) (placed Theme, isStored bool) {
	stem := oneLine(theme.Name, maxName-len(" 99"))
	for number := 2; ; number++ {
		i := slices.IndexFunc(t.Custom, func(other Theme) bool { return other.Name == theme.Name })
		if i < 0 {
			return theme, false
		}
		if maps.Equal(t.Custom[i].Colors, theme.Colors) {
			return t.Custom[i], true
		}
		theme.Name = fmt.Sprintf("%s %d", stem, number)
	}
}

// DeleteTheme removes a custom theme. Each setting that named it returns to its default.
func (s Store) DeleteTheme(id string) (Themes, error) {
	return s.updateThemes(func(t *Themes) error {
		before := len(t.Custom)
		t.Custom = slices.DeleteFunc(t.Custom, func(theme Theme) bool { return theme.ID == id })
		if len(t.Custom) == before {
			return fmt.Errorf("%w custom theme: %.100q (built-in ones cannot be deleted)", ErrUnknown, id)
		}
		return nil
	})
}

// MigrateThemes takes the settings that a browser kept, unless some are stored already.
func (s Store) MigrateThemes(settings ThemeSettings) (Themes, error) {
	return s.updateThemes(func(t *Themes) error {
		if t.Initialized {
			return registry.ErrUnchanged
		}
		t.ThemeSettings = settings
		return nil
	})
}
