package supervisor

import (
	"fmt"
	"os"
	"strconv"

	"localterm/registry"
)

// FirstPort is the port that a supervisor tries first when it is asked for none. 0 is any.
func FirstPort(home registry.Home) (int, error) {
	last, setting := home.LastPort("owner"), os.Getenv("LOCALTERM_PORT")
	base, err := strconv.ParseUint(setting, 10, 16)
	switch {
	case setting != "" && err != nil:
		return 0, fmt.Errorf("LOCALTERM_PORT is %q, which is not a port number", setting)
	case last != 0 && (base == 0 || int(base) == home.LastPort("setting")):
		return last, nil
	case setting == "":
		return defaultPort, nil
	}
	return int(base), nil
}
