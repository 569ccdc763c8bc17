package doctor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"localterm/automation/install/service"
	"localterm/automation/server/control"
	"localterm/registry"
)

// enoughWatches is room for the folders of a few large repositories, beside an editor that watches them too.
const enoughWatches = 16384

func checkLingering(ctx context.Context, home registry.Home) []Finding {
	ctx, cancel := context.WithTimeout(ctx, control.StartTimeout)
	defer cancel()
	user := strconv.Itoa(os.Getuid())
	cmd := exec.CommandContext(ctx, "loginctl", "show-user", user, "--property=Linger")
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.WaitDelay = time.Second
	output, _ := cmd.CombinedOutput() // it also fails for a user who is not logged in
	remedy := "run `sudo loginctl enable-linger " + user + "`"
	_, isService := service.Find(home)
	switch answer := string(output); {
	case strings.Contains(answer, "Linger=yes"):
		return passed("systemd keeps your processes after you log out")
	case !strings.Contains(answer, "Linger=no") && !strings.Contains(answer, "not logged in or lingering"):
		return passed("systemd does not manage logins here")
	case isService:
		return warning("your last logout ends the service, with its automations and sessions", remedy)
	}
	return warning("your last logout may end your sessions, as it does those started from a desktop", remedy)
}

func checkInotify(context.Context, registry.Home) []Finding {
	const cost = ", so watch and git triggers may not fire"
	raise := func(limit string, value int) string {
		return fmt.Sprintf("run `sudo sysctl fs.inotify.max_user_%s=%d`, and keep that setting in /etc/sysctl.d", limit, value)
	}
	instances, watches := inotifyLimit("instances"), inotifyLimit("watches")
	moreWatches := raise("watches", max(2*watches, 524288))
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return failure(fmt.Sprintf("none of your %d instances is free (%v)%s", instances, err, cost), raise("instances", max(2*instances, 1024)))
	}
	defer unix.Close(fd)
	if _, err := unix.InotifyAddWatch(fd, "/", unix.IN_DELETE_SELF); errors.Is(err, unix.ENOSPC) {
		return failure(fmt.Sprintf("none of your %d watches is free%s", watches, cost), moreWatches)
	}
	if watches == 0 {
		return passed("a folder can be watched, and the limits are hidden")
	} else if watches < enoughWatches {
		return warning(fmt.Sprintf("the limit is %d watches, and a watched tree takes one for each folder", watches), moreWatches)
	}
	return passed("a folder can be watched; the limits are %d instances and %d watches", instances, watches)
}

// inotifyLimit is the lower of the system's limit and the user namespace's, or 0 if both are hidden.
func inotifyLimit(of string) int {
	limit := math.MaxInt
	for _, path := range []string{"/proc/sys/fs/inotify/max_user_" + of, "/proc/sys/user/max_inotify_" + of} {
		text, _ := os.ReadFile(path)
		if number, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			limit = min(limit, number)
		}
	}
	if limit == math.MaxInt {
		return 0
	}
	return limit
}
