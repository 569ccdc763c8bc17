package wire

import "localterm/host/ready"

// IdleStatusFile is where an idle host stores its IdleStatus, so that a long list need not wake a thousand hosts.
// The host removes it when it wakes.
const IdleStatusFile = "host.rest"

// IdleStatus is a status that is true for as long as its host lives and none of Threads has run.
type IdleStatus struct {
	Status  Status                `json:"status"`
	Threads ready.SleepingThreads `json:"still"`
}
