package automation_test

import (
	"time"
)

// automationGrace outlasts the time after a run in which signals may be its own.
const automationGrace = 1100 * time.Millisecond
