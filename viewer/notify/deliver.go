package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"localterm/registry"
)

const (
	deliveryTimeout = 10 * time.Second
	// A text and a screen together stay below the 4,096 bytes at which ntfy makes an attachment.
	maxTextBytes  = 1500
	maxTitleBytes = 200
)

// A message is what a webhook gets.
type message struct {
	Event   string `json:"event"`
	Title   string `json:"title"`
	Text    string `json:"text"`
	Session string `json:"session_id,omitempty"`
	URL     string `json:"url"`
}

// errUnreachable is a failure that may pass.
var errUnreachable = errors.New("cannot be reached")

// deliver posts a message. Its errors name only the host, since the rest of the URL may be a secret.
func deliver(ctx context.Context, settings registry.Notify, m message) error {
	if err := Check(settings); err != nil {
		return fmt.Errorf("notify in config.json: %w", err)
	}
	address, _ := url.Parse(settings.URL) // it was checked
	var body any = m
	if settings.Format == Ntfy { // as JSON to the server's root, so that no text goes into a header
		topic := path.Base(address.Path)
		address.Path = strings.TrimSuffix(path.Clean(address.Path), topic)
		body = map[string]any{"topic": topic, "title": m.Title, "message": m.Text, "click": m.URL, "tags": []string{m.Event}}
	}
	data, _ := json.Marshal(body) // strings always encode
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "localterm/"+registry.Version())
	if settings.Token != "" {
		request.Header.Set("Authorization", "Bearer "+settings.Token)
	}
	// A redirect would turn the POST into a GET, which looks like success.
	sender := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := sender.Do(request)
	if err != nil {
		return fmt.Errorf("%s %w: %w", address.Host, errUnreachable, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		reply, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // the status says enough
		return fmt.Errorf("%s answered %d %q", address.Host, response.StatusCode, bytes.TrimSpace(reply))
	}
	return nil
}
