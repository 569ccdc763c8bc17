package client

import (
	"context"
	"time"

	"localterm/host/keys"
	"localterm/host/vt"
	"localterm/host/wire"
)

// escapePause keeps a program from reading Escape and the next key as Alt with that key.
const escapePause = 60 * time.Millisecond

// liveScreen is Screen for whoever is about to type.
func (s Session) liveScreen(ctx context.Context) (*vt.Terminal, error) {
	if !s.Dir.Alive() {
		return nil, s.refuseEnded(errGone)
	}
	return s.Screen(ctx, 0)
}

// Type sends bytes as they are.
func (s Session) Type(ctx context.Context, data []byte) (queued bool, err error) {
	return s.Send(ctx, wire.SendRequest{Input: wire.Input{Data: data}})
}

// Press types named keys and words, encoded for the modes that the program has set.
func (s Session) Press(ctx context.Context, names string) (queued bool, err error) {
	if err := wire.CheckKeys(names); err != nil {
		return false, err
	}
	screen, err := s.liveScreen(ctx)
	if err != nil {
		return false, err
	}
	var burst []byte
	pieces := keys.Named(names, screen.Modes())
	for i, piece := range pieces {
		burst = append(burst, piece...)
		if string(piece) == "\x1b" && i < len(pieces)-1 {
			if _, err := s.Type(ctx, burst); err != nil {
				return false, err
			}
			burst = nil
			time.Sleep(escapePause)
		}
	}
	return s.Type(ctx, burst)
}

// Why a gesture was not sent.
const (
	MouseDisabled     = "mouse_disabled"
	MouseTextNotFound = "text_not_found"
)

// Gesture is the outcome of Mouse, in the shape that the CLI and the API share.
type Gesture struct {
	OK     bool    `json:"ok"`
	Mode   string  `json:"mode"`
	Col    *int    `json:"col"`
	Row    *int    `json:"row"`
	Text   *string `json:"text"`
	Reason *string `json:"reason"`
}

// Mouse sends a gesture, at onText if that is given, to a program that has asked for the mouse.
func (s Session) Mouse(ctx context.Context, mouse keys.Mouse, onText string) (Gesture, error) {
	result := Gesture{Mode: "sgr"}
	screen, err := s.liveScreen(ctx)
	if err != nil {
		return result, err
	}
	if onText != "" {
		var found bool
		result.Text = &onText
		mouse.Col, mouse.Row, found = keys.Find(screen.Cells(), onText)
		if !found {
			result.Reason = new(MouseTextNotFound)
			return result, nil
		}
	}
	cols, rows := screen.Size()
	for _, at := range [][2]int{{mouse.Col, mouse.Row}, {mouse.ToCol, mouse.ToRow}} {
		onScreen := at[0] >= 0 && at[0] < cols && at[1] >= 0 && at[1] < rows
		if !onScreen {
			return result, wire.Errorf(wire.CodeInvalid, "the cell at col %d, row %d is off the %dx%d screen (cells count from 0)", at[0], at[1], cols, rows)
		}
	}
	result.Col, result.Row = &mouse.Col, &mouse.Row
	modes := screen.Modes()
	reports, err := mouse.Reports(modes)
	switch {
	case err != nil:
		return result, wire.Errorf(wire.CodeInvalid, "%v", err)
	case modes.MouseTracking == 0:
		result.Reason = new(MouseDisabled)
		return result, nil
	}
	_, err = s.Type(ctx, reports)
	result.OK = err == nil
	return result, err
}

// MouseState says whether the program takes the mouse, and on how large a screen.
type MouseState struct {
	Enabled bool `json:"enabled"`
	wire.Size
}

// MouseState is the session's.
func (s Session) MouseState(ctx context.Context) (state MouseState, err error) {
	screen, err := s.liveScreen(ctx)
	if err == nil {
		state.Enabled = screen.Modes().MouseTracking != 0
		state.Cols, state.Rows = screen.Size()
	}
	return state, err
}
