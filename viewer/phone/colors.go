package phone

import "localterm/registry/appearance"

// colorsFrame is the owner's theme for a dark and a light system, or empty while none is chosen.
// It has colours alone: a visitor learns no theme's name or id.
type colorsFrame struct {
	Dark  [len(appearance.Palette{})]string `json:"dark,omitzero"`
	Light [len(appearance.Palette{})]string `json:"light,omitzero"`
}

func chosenColors(store appearance.Store) colorsFrame {
	themes, _ := store.Themes() // a damaged file chooses nothing
	if !store.Chosen(themes) {
		return colorsFrame{}
	}
	return colorsFrame{themes.Shown(true).Colors.List(), themes.Shown(false).Colors.List()}
}
