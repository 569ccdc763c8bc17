package api

import (
	"encoding/base64"
	"errors"
	"log/slog"
	"net/http"

	"localterm/automation/server/route"
	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry/appearance"
)

type themeFileBody struct {
	Text     string `json:"text" is:"min=1,max=262144" doc:"The file as text. Give this or data."`
	Data     string `json:"data" is:"min=1" doc:"The file's bytes in base64, up to 1 MiB: any file gets through, a binary or UTF-16 one too."`
	Filename string `json:"filename" is:"min=1,max=256"`
}

type themeReply struct {
	Theme appearance.Theme `json:"theme"`
}

type themesReply struct {
	Themes []appearance.Theme `json:"themes"`
}

type activeThemeBody struct {
	ID string `json:"id" is:"required,min=1,max=64" doc:"A theme's id, or auto."`
}

type activeThemeReply struct {
	ActiveID string `json:"activeThemeId"`
}

type systemThemes struct {
	LightID string `json:"lightThemeId" is:"required,min=1,max=64"`
	DarkID  string `json:"darkThemeId" is:"required,min=1,max=64"`
}

func (a api) addThemes(t *route.Table) {
	store := appearance.Store{Home: a.home}
	for _, pattern := range []string{"GET /api/themes", "GET /api/themes/import"} {
		route.Add(t, pattern, route.Doc{Summary: "Show the chosen and the custom themes"},
			func(*http.Request, route.None) (appearance.Themes, error) { return orDefaults(store.Themes()), nil })
	}
	route.Add(t, "GET /api/themes/all", route.Doc{Summary: "List the built-in and the custom themes, with their colours"},
		func(*http.Request, route.None) (themesReply, error) {
			themes := orDefaults(store.Themes())
			return themesReply{themes.All()}, nil
		})
	route.Add(t, "POST /api/themes/import", route.Doc{Summary: "Store a JSON or iTerm2 theme", Status: http.StatusCreated},
		func(_ *http.Request, body themeFileBody) (themeReply, error) {
			content, err := body.content()
			if err != nil {
				return themeReply{}, err
			}
			theme, err := store.Import(content, body.Filename)
			return themeReply{theme}, a.announceAppearance(err)
		})
	route.Add(t, "PUT /api/themes/active", route.Doc{Summary: "Choose the theme"},
		func(_ *http.Request, body activeThemeBody) (activeThemeReply, error) {
			themes, err := store.SetTheme(body.ID)
			return activeThemeReply{themes.ActiveID}, a.announceAppearance(err)
		})
	route.Add(t, "PUT /api/themes/system", route.Doc{Summary: "Choose the two themes that auto stands for"},
		func(_ *http.Request, body systemThemes) (systemThemes, error) {
			_, err := store.SetSystemThemes(body.LightID, body.DarkID)
			return body, a.announceAppearance(err)
		})
	route.Add(t, "DELETE /api/themes/{id}", route.Doc{Summary: "Delete a custom theme"},
		func(r *http.Request, _ route.None) (activeThemeReply, error) {
			themes, err := store.DeleteTheme(r.PathValue("id"))
			return activeThemeReply{themes.ActiveID}, a.announceAppearance(err)
		})
	route.Add(t, "POST /api/themes/migrate", route.Doc{Summary: "Store a browser's themes, unless some are stored already"},
		func(_ *http.Request, body appearance.ThemeSettings) (appearance.Themes, error) {
			themes, err := store.MigrateThemes(body)
			return themes, a.announceAppearance(err)
		})
}

func (a api) addFonts(t *route.Table) {
	store := appearance.Store{Home: a.home}
	route.Add(t, "GET /api/fonts", route.Doc{Summary: "Show the font settings"},
		func(*http.Request, route.None) (appearance.Fonts, error) { return orDefaults(store.Fonts()), nil })
	route.Add(t, "PUT /api/fonts", route.Doc{Summary: "Change one or more font settings"},
		func(_ *http.Request, body appearance.FontChange) (appearance.Fonts, error) {
			if body == (appearance.FontChange{}) {
				return appearance.Fonts{}, route.Invalid("give one or more of activeFontId, customFontFamily, nerdFontEnabled and ligaturesEnabled")
			}
			fonts, err := store.SetFonts(body)
			return fonts, a.announceAppearance(err)
		})
	route.Add(t, "POST /api/fonts/migrate", route.Doc{Summary: "Store a browser's font settings, unless some are stored already"},
		func(_ *http.Request, body appearance.FontSettings) (appearance.Fonts, error) {
			fonts, err := store.MigrateFonts(body)
			return fonts, a.announceAppearance(err)
		})
}

func (b themeFileBody) content() ([]byte, error) {
	if (b.Text == "") == (b.Data == "") {
		return nil, route.Invalid("give the file either as text, or as data in base64")
	}
	data, err := base64.StdEncoding.DecodeString(b.Data)
	if err != nil {
		return nil, route.Invalid("data must be base64: %v", err)
	}
	return append(data, b.Text...), nil
}

// orDefaults lets pages open in spite of a file that cannot be read.
func orDefaults[State any](state State, err error) State {
	if err != nil {
		slog.Warn("showing the default appearance", "err", err)
	}
	return state
}

// announceAppearance takes the result of a change of theme or font. It tells the open pages, or gives the error its status.
func (a api) announceAppearance(err error) error {
	switch {
	case err == nil:
		a.events.Announce(bus.AppearanceChanged{})
	case errors.Is(err, appearance.ErrUnknown):
		return route.NotFound("%v", err)
	case errors.Is(err, appearance.ErrFull):
		return route.Errorf(http.StatusConflict, wire.CodeCapacity, "%v", err)
	case errors.Is(err, appearance.ErrInvalidTheme):
		return route.Errorf(http.StatusBadRequest, "invalid_theme", "%v", err)
	}
	return err
}
