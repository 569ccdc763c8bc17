//go:build linux

package main

import (
	"bytes"
	"slices"
	"strings"
)

// The secret that an automation is given, and prints.
const (
	secretName     = "chaos"
	secretVariable = "CHAOS_SECRET"
	secretValue    = "a-made-up-value-for-the-round"
)

func (r *round) addSecret() {
	r.mustCall("secret", "set", secretName, "-e", secretVariable, "-v", secretValue)
	r.addTokens(strings.TrimSpace(r.mustCall("token").stdout))
}

func (r *round) addTokens(tokens ...string) {
	tokens = slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
	r.locked(func() { r.tokens = append(r.tokens, tokens...) })
}

// ownerToken is the first that the round has seen.
func (r *round) ownerToken() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tokens[0]
}

func (r *round) checkForSecret(place string, data []byte) {
	if bytes.Contains(data, []byte(secretValue)) {
		r.fail(checkLeaks, "the secret stands in %s", place)
	}
}

func (r *round) checkForTokens(place string, data []byte) {
	var tokens []string
	r.locked(func() { tokens = r.tokens })
	if slices.ContainsFunc(tokens, func(token string) bool { return bytes.Contains(data, []byte(token)) }) {
		r.fail(checkLeaks, "a token stands in %s", place)
	}
}

// checkWatcherFrame looks for the tokens that the counting program shows.
func (s *session) checkWatcherFrame(frame []byte) {
	if bytes.Contains(frame, []byte(s.token)) || bytes.Contains(frame, []byte(s.ownerToken())) {
		s.fail(checkLeaks, "a watcher of %s has got a token", s.id)
	}
	if bytes.Contains(frame, []byte("********")) {
		s.count("frames in which a watcher got stars for a token", 1)
	}
}
