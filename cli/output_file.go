package cli

import (
	"fmt"
	"io"
	"os"
)

// checkOverwrite refuses a path at which writing would destroy a file's content, unless --force is given.
// Pipes, devices and empty files, such as mktemp's, have none.
func checkOverwrite(c *invocation, path string) error {
	info, err := os.Stat(path)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if hasContent && !c.Bool("force") {
		return fmt.Errorf("%s exists already: choose another file, or overwrite it with --force", path)
	}
	return nil
}

func isPNGFile(path string) bool {
	const signature = "\x89PNG\r\n\x1a\n"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // reading a pipe would wait
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(signature)))) // what cannot be read is no picture
	return string(start) == signature
}
