package client

import (
	"localterm/host/wire"
	"localterm/registry"
)

// CheckFreeName says why the session with this id, if any, cannot have the name.
func CheckFreeName(home registry.Home, name, id string) error {
	if err := registry.CheckName(name); err != nil {
		return wire.Errorf(wire.CodeInvalid, "%v", err)
	}
	running, err := home.Named(name)
	if err == nil && len(running) > 0 && running[0] != id {
		return wire.Errorf(wire.CodeNameTaken, "the name %q is in use by %s: choose another, or `localterm kill %s`", name, running[0], running[0])
	}
	return err
}

// CheckLabel refuses a label past the limit.
func CheckLabel(label string) error {
	if count := len([]rune(label)); count > registry.MaxNameBytes {
		return wire.Errorf(wire.CodeInvalid, "the name has %d characters, and the limit is %d", count, registry.MaxNameBytes)
	}
	return nil
}

// maxNoteLength keeps a list of many sessions short.
const maxNoteLength = 1000

// CheckNote refuses a note past the limit.
func CheckNote(note string) error {
	if count := len([]rune(note)); count > maxNoteLength {
		return wire.Errorf(wire.CodeInvalid, "the note has %d characters, and the limit is %d", count, maxNoteLength)
	}
	return nil
}
