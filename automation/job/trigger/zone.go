package trigger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // browsers give names, such as Asia/Calcutta, that many systems no longer install
)

// LocalZone is the IANA name of this process's time zone, by which another process can keep the same time.
// It is "" where that is the system's zone, and the system has no name for it.
func LocalZone() (string, error) {
	tz, isSet := os.LookupEnv("TZ")
	return zoneOf(tz, isSet, "/etc")
}

func zoneOf(tz string, isSet bool, etc string) (string, error) {
	tz = strings.TrimPrefix(tz, ":")
	if !isSet || tz == filepath.Join(etc, "localtime") {
		return systemZone(etc), nil
	}
	if tz == "" {
		return "UTC", nil
	}
	for _, name := range []string{tz, zoneOfFile(tz), zoneOfOffset(tz)} {
		if isZone(name) {
			return name, nil
		}
	}
	return "", fmt.Errorf("TZ is %q, which names no IANA time zone", tz)
}

func systemZone(etc string) string {
	localtime := filepath.Join(etc, "localtime")
	if _, err := os.Stat(localtime); errors.Is(err, fs.ErrNotExist) {
		return "UTC"
	}
	noted, _ := os.ReadFile(filepath.Join(etc, "timezone")) // for a localtime that is a copy
	for _, name := range []string{zoneOfFile(localtime), strings.TrimSpace(string(noted))} {
		if isZone(name) {
			return name
		}
	}
	return ""
}

// zoneOfFile reads the name off a path into the zone database, or a link to one.
func zoneOfFile(path string) string {
	target, _ := os.Readlink(path)
	resolved, _ := filepath.EvalSymlinks(path)
	for _, candidate := range []string{path, target, resolved} {
		if _, name, found := strings.Cut(candidate, "zoneinfo/"); found {
			return strings.TrimPrefix(name, "posix/")
		}
	}
	return ""
}

// zoneOfOffset names POSIX's form for a fixed number of hours, as in JST-9. The Etc zones have the same sign.
func zoneOfOffset(tz string) string {
	match := regexp.MustCompile(`^[A-Za-z]{3,}([+-]?\d\d?)$`).FindStringSubmatch(tz)
	if match == nil {
		return ""
	}
	hours, _ := strconv.Atoi(match[1])
	return fmt.Sprintf("Etc/GMT%+d", hours)
}

func isZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "" && name != "Local" && name != "localtime"
}
