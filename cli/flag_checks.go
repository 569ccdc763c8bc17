package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"localterm/host/wire"
)

// requireFlags checks that flags were given.
func requireFlags(c *invocation, flags ...string) error {
	for _, flag := range flags {
		if !c.IsSet(flag) {
			return usagef(c, "--%s is missing", flag)
		}
	}
	return nil
}

// atMost refuses a number past a limit.
func atMost(c *invocation, most int64, flag string) error {
	if c.Int64(flag) > most {
		return fmt.Errorf("--%s %d is over the limit of %d", flag, c.Int64(flag), most)
	}
	return nil
}

// atLeast checks the number flags that were given.
func atLeast(c *invocation, least int64, flags ...string) error {
	for _, flag := range flags {
		if c.IsSet(flag) && c.Int64(flag) < least {
			return usagef(c, "--%s must be %d or more, not %d", flag, least, c.Int64(flag))
		}
	}
	return nil
}

// exclusive checks that at most one of two flags was given.
func exclusive(c *invocation, a, b string) error {
	if c.IsSet(a) && c.IsSet(b) {
		return usagef(c, "give --%s or --%s, not both", a, b)
	}
	return nil
}

func checkEnvFlag(c *invocation) error {
	for _, entry := range c.StringSlice("env") {
		if strings.IndexByte(entry, '=') < 1 {
			return usagef(c, "--env takes K=V, not %q", entry)
		}
	}
	return nil
}

// timeoutInMS checks a --timeout that is in seconds, and converts it.
func timeoutInMS(c *invocation, limit time.Duration) (int64, error) {
	err := cmp.Or(atLeast(c, 0, "timeout"), atMost(c, int64(limit/time.Second), "timeout"))
	return seconds(c, "timeout").Milliseconds(), err
}

// checkTimeoutMS keeps --timeout-ms within the longest wait.
func checkTimeoutMS(c *invocation) error {
	return cmp.Or(atLeast(c, 1, "timeout-ms"), atMost(c, wire.MaxWait.Milliseconds(), "timeout-ms"))
}
