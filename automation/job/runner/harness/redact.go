package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"localterm/registry/secret"
)

// A Redactor takes secrets' values out of text. Text is redacted before it is cut, or half a value would stay.
type Redactor struct{ env []string }

// NewRedactor knows the values of env, also as JSON escapes them.
func NewRedactor(env []string) Redactor {
	all := slices.Clone(env)
	for _, variable := range env {
		quoted := asJSON(variable)
		if escaped := quoted[1 : len(quoted)-1]; escaped != variable {
			all = append(all, escaped)
		}
	}
	return Redactor{all}
}

func asJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is text, or came from JSON
	return strings.TrimSuffix(out.String(), "\n")
}

// Text redacts a whole text.
func (r Redactor) Text(text string) string { return secret.Redact(text, r.env) }

// start redacts a text that was cut, and drops as much of its end as could be the start of a value.
func (r Redactor) start(text string) string {
	longest := 0
	for _, variable := range r.env {
		longest = max(longest, len(variable))
	}
	text = r.Text(text)
	return text[:max(len(text)-longest, 0)]
}

func (r Redactor) error(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(clip(r.Text(err.Error()), 2000, "…"))
}

// file redacts the JSON lines of a thread, which would otherwise keep what a tool has printed, and send it to the model in every later run.
func (r Redactor) file(path string) error {
	source, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(path+"~", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(target.Name())
	defer target.Close()
	changed := false
	out := bufio.NewWriter(target)
	err = eachLine(source, maxRecord, func(line []byte, whole bool) {
		var record map[string]any
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		isRecord := whole && json.Valid(line) && decoder.Decode(&record) == nil
		if isRecord && r.object(record) {
			line = []byte(asJSON(record) + "\n")
			changed = true
		}
		_, _ = out.Write(line) // Flush reports it
	})
	if err != nil || !changed {
		return err
	}
	if err := errors.Join(out.Flush(), target.Sync()); err != nil {
		return err
	}
	return os.Rename(target.Name(), path)
}

// object redacts in place, and says whether anything has changed.
func (r Redactor) object(fields map[string]any) (changed bool) {
	for key, value := range fields {
		switch key { // a value like "user" must not break the thread's structure
		case "type", "role", "id", "parentId", "firstKeptEntryId", "toolCallId", "toolName", "timestamp", "cwd", "api", "provider", "model", "modelId", "stopReason":
			continue
		}
		if redacted, differs := r.value(value); differs {
			fields[key] = redacted
			changed = true
			if key == "thinking" {
				delete(fields, "thinkingSignature") // a provider would refuse the edited text
			}
		}
	}
	return changed
}

func (r Redactor) value(value any) (redacted any, changed bool) {
	switch value := value.(type) {
	case string:
		text := r.Text(value)
		return text, text != value
	case map[string]any:
		return value, r.object(value)
	case []any:
		for i := range value {
			item, differs := r.value(value[i])
			value[i] = item
			changed = changed || differs
		}
	}
	return value, changed
}
