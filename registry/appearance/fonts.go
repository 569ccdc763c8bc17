package appearance

import (
	"fmt"
	"slices"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// CustomFont stands for a family that is installed where the browser runs.
const CustomFont = "custom"

const (
	fontsFile   = "fonts.json"
	defaultFont = "geist-mono"
	maxFamily   = 128
)

// Font is one that can be chosen.
type Font struct{ ID, Name string }

// AllFonts lists the built-in fonts, then CustomFont.
func AllFonts() []Font {
	return []Font{
		{defaultFont, "Geist Mono"}, {"anonymous-pro", "Anonymous Pro"}, {"dm-mono", "DM Mono"},
		{"fira-code", "Fira Code"}, {"ibm-plex-mono", "IBM Plex Mono"}, {"inconsolata", "Inconsolata"},
		{"jetbrains-mono", "JetBrains Mono"}, {"roboto-mono", "Roboto Mono"}, {"source-code-pro", "Source Code Pro"},
		{"space-mono", "Space Mono"}, {"ubuntu-mono", "Ubuntu Mono"}, {CustomFont, "Custom"},
	}
}

// FontName is the name of the font with this id, or "".
func FontName(id string) string {
	all := AllFonts()
	if i := slices.IndexFunc(all, func(font Font) bool { return font.ID == id }); i >= 0 {
		return all[i].Name
	}
	return ""
}

// FontSettings is what fonts.json holds.
type FontSettings struct {
	ActiveID     string `json:"activeFontId" is:"required,min=1,max=64"`
	CustomFamily string `json:"customFontFamily" is:"required,max=128"`
	NerdFont     bool   `json:"nerdFontEnabled" is:"required"`
	Ligatures    bool   `json:"ligaturesEnabled" is:"required"`
}

// FontChange is the settings to change; the others stay.
type FontChange struct {
	ActiveID     *string `json:"activeFontId,omitempty" is:"min=1,max=64"`
	CustomFamily *string `json:"customFontFamily,omitempty" is:"max=128" doc:"Used while activeFontId is custom."`
	NerdFont     *bool   `json:"nerdFontEnabled,omitempty"`
	Ligatures    *bool   `json:"ligaturesEnabled,omitempty"`
}

// Fonts is the settings, and whether they have ever been stored.
type Fonts struct {
	FontSettings
	Initialized bool `json:"initialized"`
}

type storedFonts struct {
	atomicfile.Versioned
	FontSettings
}

func (f *FontSettings) normalize() {
	if FontName(f.ActiveID) == "" {
		f.ActiveID = defaultFont
	}
	f.CustomFamily = oneLine(f.CustomFamily, maxFamily)
}

// Fonts reads the fonts. With an error come the defaults.
func (s Store) Fonts() (Fonts, error) {
	var stored storedFonts
	found, err := fileOf[storedFonts](s, fontsFile).ReadInto(&stored)
	if !found {
		stored = storedFonts{}
	}
	stored.normalize()
	return Fonts{stored.FontSettings, found}, err
}

func (s Store) updateFonts(change func(*Fonts) error) (Fonts, error) {
	var fonts Fonts
	file := fileOf[storedFonts](s, fontsFile)
	err := update(s, file, func(stored *storedFonts) error {
		stored.normalize()
		fonts = Fonts{stored.FontSettings, file.Exists()}
		if err := change(&fonts); err != nil {
			return err
		}
		fonts.normalize()
		fonts.Initialized = true
		stored.FontSettings = fonts.FontSettings
		return nil
	})
	return fonts, err
}

// SetFonts applies all of a change, or none of it.
func (s Store) SetFonts(change FontChange) (Fonts, error) {
	return s.updateFonts(func(f *Fonts) error {
		setIfGiven(&f.ActiveID, change.ActiveID)
		setIfGiven(&f.CustomFamily, change.CustomFamily)
		setIfGiven(&f.NerdFont, change.NerdFont)
		setIfGiven(&f.Ligatures, change.Ligatures)
		if FontName(f.ActiveID) == "" {
			return fmt.Errorf("%w font: %.100q (see `localterm font list`)", ErrUnknown, f.ActiveID)
		}
		return nil
	})
}

func setIfGiven[T any](setting, value *T) {
	if value != nil {
		*setting = *value
	}
}

// MigrateFonts takes the settings that a browser kept, unless some are stored already.
func (s Store) MigrateFonts(settings FontSettings) (Fonts, error) {
	return s.updateFonts(func(f *Fonts) error {
		if f.Initialized {
			return registry.ErrUnchanged
		}
		f.FontSettings = settings
		return nil
	})
}
