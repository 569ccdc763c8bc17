set positional-arguments

# Build bin/localterm
build:
    scripts/build

# Run the tests; arguments go to `go test`
test *args:
    scripts/test "$@"

# Check formatting, the Go code and the scripts
lint *packages:
    scripts/lint "$@"

# Measure speed and memory beside tmux
bench *cases:
    scripts/bench "$@"

# Build the release archives and packages in dist/
package:
    scripts/package

# Harm a working localterm, and check that nothing is lost
chaos *args:
    scripts/chaos "$@"
