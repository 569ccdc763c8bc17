package job

import (
	"crypto/subtle"

	"localterm/host/wire"
	"localterm/registry"
)

// Webhook takes a call of the webhook with this token. Once it returns nil, the pending run, or its skip, is on disk.
func (e *Engine) Webhook(token string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	a := e.state.findWebhook(token)
	switch {
	case a == nil:
		return wire.Errorf(CodeNotFound, "there is no such webhook")
	case !a.isActive():
		return wire.Errorf(CodeNotActive, "the automation is disabled or finished")
	case e.state.isRunning(a.ID) && a.queues():
		return e.queue(a)
	case e.state.isRunning(a.ID):
		return e.skipOnce(a, e.armed[a.ID])
	}
	err := e.setPending(a, &Cause{Trigger: ByWebhook})
	t := e.armed[a.ID] // nil if an edit of the file has just disabled it
	if err == nil && t != nil {
		e.debounce(a.ID, t)
	}
	return err
}

// findWebhook compares the token with every webhook's, in constant time.
func (s *state) findWebhook(token string) (found *Automation) {
	for _, a := range s.Automations {
		if a.Trigger.Kind == ByWebhook && subtle.ConstantTimeCompare([]byte(a.Trigger.ID), []byte(token)) == 1 {
			found = a
		}
	}
	return found
}

// WebhookTokens is the tokens of all webhooks, also of those that are disabled.
func (e *Engine) WebhookTokens() (tokens []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.state.Automations {
		if a.Trigger.Kind == ByWebhook {
			tokens = append(tokens, a.Trigger.ID)
		}
	}
	return tokens
}

// WantedShare says which share listeners the webhooks need.
func (e *Engine) WantedShare() (share registry.Share) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.state.Automations {
		if !a.isActive() {
			continue
		}
		switch a.Trigger.Share {
		case "lan":
			share.LAN = true
		case "tunnel":
			share.Tunnel = true
		}
	}
	return share
}
