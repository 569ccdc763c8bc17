package appearance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"localterm/registry/plaintext"
)

// MaxFileBytes limits a file to import. Real ones have under 40 KB.
const MaxFileBytes = 1 << 20

const (
	imported = "imported"
	unnamed  = "Imported theme"
)

// parseTheme reads a JSON or iTerm2 theme. The result has no id.
func parseTheme(content []byte, filename string) (Theme, error) {
	name, colors, err := readColors(content, strings.EqualFold(path.Ext(filename), ".itermcolors"))
	if err != nil {
		return Theme{}, fmt.Errorf("%w: %w", ErrInvalidTheme, err)
	}
	stem := strings.TrimSuffix(filename, path.Ext(filename))
	return Theme{Name: cmp.Or(oneLine(name, maxName), oneLine(stem, maxName), unnamed), Source: imported, Colors: colors}, nil
}

func readColors(content []byte, namedITerm bool) (name string, colors Colors, err error) {
	if len(content) > MaxFileBytes {
		return "", nil, errors.New("the file is over the limit of 1 MiB")
	}
	if bytes.HasPrefix(content, []byte("bplist")) {
		colors, err = readBinaryPlist(content)
		return "", colors, err
	}
	text := []byte(plaintext.Repair(plaintext.Decode(string(content))))
	trimmed := bytes.TrimSpace(text)
	switch {
	case len(trimmed) == 0:
		return "", nil, errors.New("the file is empty")
	case bytes.IndexByte(text, 0) >= 0:
		return "", nil, errors.New("the file is not text, or is UTF-16 without a byte order mark: save it as UTF-8")
	case namedITerm || trimmed[0] == '<':
		colors, err = readXMLPlist(trimmed)
		return "", colors, err
	}
	return readJSON(text)
}

func readJSON(text []byte) (name string, colors Colors, err error) {
	var root any
	text, err = hujson.Standardize(append(text, '\n')) // the newline ends a last comment
	if err == nil {
		err = json.Unmarshal(text, &root)
	}
	if err != nil {
		return "", nil, fmt.Errorf("bad JSON: %.200s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := root.(map[string]any)
	if !ok {
		return "", nil, errors.New("the JSON must be an object with colours, not a list or a single value")
	}
	name, _ = object["name"].(string)
	if inner, ok := object["colors"].(map[string]any); ok {
		object = inner
	}
	written := map[string]string{}
	for key, value := range object {
		written[key], _ = value.(string)
	}
	colors = normalizeColors(written)
	if len(colors) > 0 {
		return name, colors, nil
	}
	if object["schemes"] != nil {
		return "", nil, errors.New(`these are Windows Terminal's settings: save one entry of "schemes" as a file of its own`)
	}
	return "", nil, errors.New(`the JSON has no colours: it needs keys such as "background" or "red", with values such as "#1a2b3c"`)
}
