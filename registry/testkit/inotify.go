//go:build !darwin && !kqueue

package testkit

// Kqueue is true where folders are watched by kqueue's rules: on macOS, and with the build tag kqueue.
const Kqueue = false
