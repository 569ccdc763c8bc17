package cli

import (
	"cmp"
	"fmt"
	"net/http"

	"localterm/registry"
	"localterm/registry/appearance"
)

func fontVerb() *verb {
	return &verb{
		Name:        "font",
		Usage:       "choose the desktop page's font",
		Description: "localterm font set jetbrains-mono",
		Subverbs: []*verb{
			{
				Name:        "list",
				Usage:       "list the fonts; * marks the active one",
				ArgsUsage:   " ",
				Description: "localterm font list",
				Action:      withHome(listFonts),
			},
			{
				Name:        "get",
				Usage:       "print the active font and its switches",
				ArgsUsage:   " ",
				Description: "localterm font get",
				Action:      withHome(showFont),
			},
			{
				Name:        "set",
				Usage:       "choose a built-in font, or custom",
				ArgsUsage:   "FONT",
				Description: "localterm font set jetbrains-mono",
				Action: withArgument("FONT", func(c *invocation, id string) error {
					return changeFont(c, appearance.FontChange{ActiveID: &id})
				}),
			},
			{
				Name:        "family",
				Usage:       `use a font that is installed where the browser runs; "" is the default one`,
				ArgsUsage:   "NAME",
				Description: "localterm font family 'Iosevka Term'",
				Action: withArgument("NAME", func(c *invocation, family string) error {
					return changeFont(c, appearance.FontChange{ActiveID: new(appearance.CustomFont), CustomFamily: &family})
				}),
			},
			fontSwitch("nerd-font", "add the Nerd Font symbols to any font", func(on *bool) appearance.FontChange {
				return appearance.FontChange{NerdFont: on}
			}),
			fontSwitch("ligatures", "join characters such as => where the font can", func(on *bool) appearance.FontChange {
				return appearance.FontChange{Ligatures: on}
			}),
		},
	}
}

func fontSwitch(name, usage string, change func(on *bool) appearance.FontChange) *verb {
	return &verb{
		Name:        name,
		Usage:       usage,
		ArgsUsage:   "on|off",
		Description: "localterm font " + name + " on",
		Action: withArgument("on or off", func(c *invocation, state string) error {
			if state != "on" && state != "off" {
				return usagef(c, "%s takes on or off, not %q", name, state)
			}
			return changeFont(c, change(new(state == "on")))
		}),
	}
}

func changeFont(c *invocation, change appearance.FontChange) error {
	var fonts appearance.Fonts
	if err := changeAppearance(c, http.MethodPut, "/api/fonts", change, &fonts); err != nil {
		return err
	}
	if change.ActiveID == nil {
		return c.printLines(fontSwitches(fonts))
	}
	return c.printLines("active font: " + activeFont(fonts))
}

func activeFont(fonts appearance.Fonts) string {
	line := fonts.ActiveID + "  (" + appearance.FontName(fonts.ActiveID) + ")"
	if fonts.ActiveID == appearance.CustomFont && fonts.CustomFamily != "" {
		line += "  (custom: " + fonts.CustomFamily + ")"
	}
	return line
}

func fontSwitches(fonts appearance.Fonts) string {
	return fmt.Sprintf("nerd font: %s   ligatures: %s", onOrOff(fonts.NerdFont), onOrOff(fonts.Ligatures))
}

func showFont(c *invocation, home registry.Home) error {
	fonts, err := appearance.Store{Home: home}.Fonts()
	if err != nil {
		return err
	}
	return c.printLines(activeFont(fonts), "  "+fontSwitches(fonts))
}

func listFonts(c *invocation, home registry.Home) error {
	fonts, err := appearance.Store{Home: home}.Fonts()
	if err != nil {
		return err
	}
	rows := [][]string{choiceRow(false, "ID", "NAME", "SOURCE")}
	for _, font := range appearance.AllFonts() {
		name := font.Name
		source := appearance.BuiltIn
		if font.ID == appearance.CustomFont {
			name = name + "…"
			source = appearance.CustomFont
		}
		rows = append(rows, choiceRow(font.ID == fonts.ActiveID, font.ID, name, source))
	}
	if err := c.printTable(rows); err != nil {
		return err
	}
	family := cmp.Or(fonts.CustomFamily, "(none)")
	return c.printLines("", "  custom family: "+family, "  "+fontSwitches(fonts))
}
