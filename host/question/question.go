// Package question reads a screen: what is asked there, which answers are offered, and what stands out as selected.
// Whether the program waits for an answer is for host/session to say. It does no I/O.
package question

import "localterm/host/wire"

// Question is what a screen asks.
type Question struct {
	Text    string
	Choices []wire.Choice
}
