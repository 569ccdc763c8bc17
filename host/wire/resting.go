package wire

import "localterm/host/ready"

// RestingFile is where a host at rest leaves its Resting, so that a long list need not wake a thousand hosts.
// The host removes it when it wakes.
const RestingFile = "host.rest"

// Resting is a status that is true for as long as its host lives and Still holds.
type Resting struct {
	Status Status          `json:"status"`
	Still  ready.Stillness `json:"still"`
}
