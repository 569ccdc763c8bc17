package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"localterm/registry"
	"localterm/registry/appearance"
)

func themeVerb() *verb {
	return &verb{
		Name:        "theme",
		Usage:       "choose the colours of pages, pictures and programs",
		Description: "localterm theme set dracula",
		Subverbs: []*verb{
			{
				Name:        "list",
				Usage:       "list the themes; * marks the active one",
				ArgsUsage:   " ",
				Description: "localterm theme list",
				Action:      withHome(listThemes),
			},
			{
				Name:        "get",
				Usage:       "print the active theme",
				ArgsUsage:   " ",
				Description: "localterm theme get",
				Action:      withHome(showTheme),
			},
			{
				Name:        "set",
				Usage:       "choose a theme, or auto to follow the system",
				ArgsUsage:   "THEME",
				Description: "localterm theme set dracula",
				Action:      withArgument("THEME", setTheme),
			},
			{
				Name:        "import",
				Usage:       "add a JSON or .itermcolors theme",
				ArgsUsage:   "FILE",
				Description: "localterm theme import Harbour.itermcolors",
				Action:      withArgument("FILE", importTheme),
			},
			{
				Name:        "delete",
				Usage:       "remove an imported theme",
				ArgsUsage:   "THEME",
				Description: `localterm theme delete "$id"  # as import printed it`,
				Action:      withArgument("THEME", deleteTheme),
			},
		},
	}
}

// changeAppearance makes a change through the supervisor, which tells the open pages.
func changeAppearance(c *invocation, method, path string, body, reply any) error {
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	return callSupervisor(c, home, method, path, body, reply)
}

// themeChoices is all that `theme set` takes, and what is active.
func themeChoices(home registry.Home) (choices []appearance.Theme, activeID string, err error) {
	themes, err := appearance.Store{Home: home}.Themes()
	auto := appearance.Theme{ID: appearance.Auto, Name: "Auto (system)", Source: appearance.BuiltIn}
	return append([]appearance.Theme{auto}, themes.All()...), themes.ActiveID, err
}

func choiceRow(active bool, id, name, source string) []string {
	if active {
		return []string{"* " + id, name, source}
	}
	return []string{"  " + id, name, source}
}

func listThemes(c *invocation, home registry.Home) error {
	choices, activeID, err := themeChoices(home)
	if err != nil {
		return err
	}
	rows := [][]string{choiceRow(false, "ID", "NAME", "SOURCE")}
	for _, theme := range choices {
		rows = append(rows, choiceRow(theme.ID == activeID, theme.ID, theme.Name, theme.Source))
	}
	return c.printTable(rows)
}

func showTheme(c *invocation, home registry.Home) error {
	choices, activeID, err := themeChoices(home)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(choices, func(theme appearance.Theme) bool { return theme.ID == activeID })
	active := choices[i]
	return c.printLines(active.ID + "  (" + active.Name + ")")
}

func setTheme(c *invocation, id string) error {
	if err := changeAppearance(c, http.MethodPut, "/api/themes/active", map[string]string{"id": id}, nil); err != nil {
		return err
	}
	return c.printLines("active theme: " + id)
}

func deleteTheme(c *invocation, id string) error {
	if err := changeAppearance(c, http.MethodDelete, "/api/themes/"+url.PathEscape(id), nil, nil); err != nil {
		return err
	}
	return c.printLines("deleted " + id)
}

func importTheme(c *invocation, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, appearance.MaxFileBytes+1)) // enough to be refused as too large
	if err != nil {
		return err
	}
	if len(content) == 0 {
		return fmt.Errorf("%w: %s is empty", appearance.ErrInvalidTheme, path)
	}
	body := map[string]any{"data": content, "filename": filepath.Base(path)}
	var reply struct{ Theme appearance.Theme }
	if err := changeAppearance(c, http.MethodPost, "/api/themes/import", body, &reply); err != nil {
		return err
	}
	return c.printLines("imported "+reply.Theme.Name, "  id: "+reply.Theme.ID)
}
