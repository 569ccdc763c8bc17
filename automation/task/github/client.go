// Package github polls repositories on GitHub into the tracker, and writes issues and claims to them.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"localterm/automation/task/tracker"
	"localterm/registry"
)

const (
	requestTimeout = time.Minute
	maxReplyBytes  = 64 << 20 // a page of the longest bodies, all escaped, has 40 MB
	maxRedirects   = 5
)

// A client makes one repository's requests, one at a time.
type client struct {
	store *tracker.Store
	repo  tracker.Repo
	token string // looked up for the first request
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// A statusError is a reply that is no success, and no rate limit.
type statusError struct {
	status int
	text   string
}

func (r *statusError) Error() string { return r.text }

func hasStatus(err error, statuses ...int) bool {
	r, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, r.status)
}

func isGone(err error) bool { return hasStatus(err, http.StatusNotFound, http.StatusGone) }

// errUnanswered marks a request that may have been carried out.
var errUnanswered = errors.New("no answer")

func (c *client) urlIn(repo, format string, args ...any) string {
	return c.repo.APIURL + "/repos/" + repo + fmt.Sprintf(format, args...)
}

func (c *client) url(format string, args ...any) string { return c.urlIn(c.repo.Name, format, args...) }

// call sends body, if there is one, and decodes the reply into result, if there is one.
func (c *client) call(ctx context.Context, method, address string, body, result any) error {
	r, err := c.send(ctx, method, address, "", body)
	if err != nil || result == nil {
		return err
	}
	return r.decode(address, result)
}

func (r reply) decode(address string, result any) error {
	if err := json.Unmarshal(r.body, result); err != nil {
		return fmt.Errorf("%w that reads like GitHub's from %s: %w", errUnanswered, address, err)
	}
	return nil
}

// send succeeds with a 2xx, or with a 304 for an etag. It never tries twice.
func (c *client) send(ctx context.Context, method, address, etag string, body any) (r reply, err error) {
	if c.token == "" {
		c.token, err = findToken(ctx, c.store.Home, c.repo)
		if err != nil {
			return r, err
		}
	}
	if err := c.waitForRateLimit(ctx, method); err != nil {
		return r, err
	}
	r, err = c.roundTrip(ctx, method, address, etag, body)
	if err != nil {
		return r, err
	}
	isUnchanged := r.status == http.StatusNotModified && etag != ""
	if r.status/100 == 2 || isUnchanged {
		return r, nil
	}
	message := c.errorMessage(r)
	if r.isRateLimit(message) {
		return r, c.recordRateLimit(r.header)
	}
	return r, &statusError{r.status, fmt.Sprintf("%s %s answered %d%s", method, address, r.status, message)}
}

func (c *client) roundTrip(ctx context.Context, method, address, etag string, body any) (r reply, err error) {
	var content []byte
	if body != nil {
		content, err = json.Marshal(body)
		if err != nil {
			return r, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return r, err
	} else if err := c.checkOrigin(request.URL); err != nil {
		return r, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", "localterm/"+registry.Version())
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: c.checkRedirect}).Do(request)
	if err != nil {
		return r, fmt.Errorf("%w: %w", errUnanswered, err)
	}
	defer response.Body.Close()
	r = reply{status: response.StatusCode, header: response.Header}
	r.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if len(r.body) > maxReplyBytes {
		err = fmt.Errorf("it is over the limit of %d MiB", maxReplyBytes>>20)
	}
	if err != nil {
		return r, fmt.Errorf("%w in full from %s: %w", errUnanswered, address, err)
	}
	return r, nil
}

func (c *client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if next.Method != earlier[0].Method || len(earlier) > maxRedirects { // as a GET, a write would seem to succeed
		return http.ErrUseLastResponse
	}
	return c.checkOrigin(next.URL)
}

// checkOrigin keeps the token from going where a link or a redirect points.
func (c *client) checkOrigin(address *url.URL) error {
	api, err := url.Parse(c.repo.APIURL)
	if err == nil && (address.Scheme != api.Scheme || !strings.EqualFold(address.Host, api.Host)) {
		err = fmt.Errorf("%s points to %.200q, another origin, which does not get the token", api, address.Scheme+"://"+address.Host)
	}
	return err
}

// errorMessage is what a failed request's reply says, fit to be shown and stored.
func (c *client) errorMessage(r reply) string {
	var parsed struct {
		Message string
		Errors  []struct{ Message string }
	}
	_ = json.Unmarshal(r.body, &parsed) // a proxy's page says nothing of use
	for _, detail := range parsed.Errors {
		parsed.Message += " " + detail.Message
	}
	if parsed.Message == "" {
		return ""
	}
	return fmt.Sprintf(": %.300q", strings.TrimSpace(strings.ReplaceAll(parsed.Message, c.token, "*")))
}

// next is the URL of the following page, or "".
func (r reply) next() string {
	rest := strings.Join(r.header.Values("Link"), ",")
	for _, link := range strings.Split(rest, "<")[1:] {
		if address, parameters, _ := strings.Cut(link, ">"); strings.Contains(parameters, `rel="next"`) {
			return address
		}
	}
	return ""
}
