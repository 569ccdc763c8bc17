package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Browse opens url with $BROWSER, or else with the system's opener.
func Browse(url string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	chosen := strings.TrimSpace(os.Getenv("BROWSER"))
	hasDisplay := runtime.GOOS == "darwin" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	if chosen == "" && !hasDisplay {
		return errors.New("there is no display, and BROWSER is not set")
	}
	argv := []string{cmp.Or(chosen, opener)}
	if _, err := exec.LookPath(argv[0]); err != nil { // a command with flags, or a list of which the first counts
		first, _, _ := strings.Cut(argv[0], ":")
		first = strings.TrimSpace(strings.ReplaceAll(first, "%s", ""))
		argv = strings.Fields(cmp.Or(first, opener))
	}
	cmd := exec.Command(argv[0], append(argv[1:], url)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
	case <-time.After(time.Second): // it has become the browser
	}
	return nil
}
