package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// secretFromFlag is the value of a flag that holds a secret. If the flag is absent, the user is asked.
// For -, it is standard input without one final newline, read just far enough past limit to be refused.
func secretFromFlag(c *invocation, flag, question string, limit int64) (string, error) {
	if !c.IsSet(flag) {
		return askHidden(question, flag)
	}
	if c.String(flag) != "-" {
		return c.String(flag), nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, limit+int64(len("\r\n"))+1))
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	text, hadNewline := strings.CutSuffix(string(data), "\n")
	if hadNewline {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, nil
}

// askHidden reads a line from the terminal and shows none of it. Raw mode, because line mode
// cuts a long value short, and leaves the later lines of a paste for the shell to run.
func askHidden(question, flag string) (string, error) {
	const ctrlC, ctrlD, ctrlU, erase = 3, 4, 21, 127
	const pasteGapMS = 50
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", fmt.Errorf("there is no terminal to ask on: give --%s, or --%[1]s - to read standard input", flag)
	}
	defer tty.Close()
	fd := int(tty.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() {
		_ = term.Restore(fd, before) // it fails only once the terminal is gone
		fmt.Fprintln(tty)
	}()
	fmt.Fprintf(tty, "%s: ", question)
	var line []byte
	key := make([]byte, 1)
	for {
		if _, err := tty.Read(key); err != nil {
			return "", fmt.Errorf("read the terminal: %w", err)
		}
		switch key[0] {
		case ctrlC:
			return "", exitStatus(130)
		case ctrlU:
			line = nil
		case erase, '\b':
			letters := []rune(string(line))
			line = []byte(string(letters[:max(len(letters)-1, 0)]))
		case '\r', '\n', ctrlD:
			if strings.TrimSpace(readBurst(tty, pasteGapMS)) != "" {
				return "", errors.New("that was more than one line: give it on standard input, with --" + flag + " -")
			}
			return string(line), nil
		default:
			line = append(line, key[0])
		}
	}
}

// readBurst reads until the terminal has been silent for gapMS.
func readBurst(tty *os.File, gapMS int64) string {
	var burst []byte
	fd := int(tty.Fd())
	chunk := make([]byte, 4096)
	for {
		var readable unix.FdSet
		readable.Set(fd)
		timeout := unix.NsecToTimeval(gapMS * 1e6)
		count, err := unix.Select(fd+1, &readable, nil, nil, &timeout) // macOS cannot poll /dev/tty
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if count > 0 {
			count, _ = tty.Read(chunk)
		}
		if count <= 0 {
			return string(burst)
		}
		burst = append(burst, chunk[:count]...)
	}
}
