package host

import (
	"context"
	"os"
	"time"

	"localterm/host/agentstate"
	"localterm/host/session"
)

const patternsFile = "agent-patterns.json"

func (h *Host) hasOwnAgentPatterns() bool {
	_, err := os.Stat(h.dir.Home().Path(patternsFile))
	return err == nil
}

// loadAgentPatterns runs under mu.
func (h *Host) loadAgentPatterns() agentstate.Patterns {
	custom, _ := os.ReadFile(h.dir.Home().Path(patternsFile)) // there is usually none
	patterns, err := agentstate.Load(h.builtInPatterns(), custom)
	if err != nil {
		h.patternsProblem = patternsFile + " is ignored: " + err.Error()
	}
	return patterns
}

// agentHook takes what one of an agent's hooks has said.
func (h *Host) agentHook(_ context.Context, hook agentstate.Hook) (empty, error) {
	h.locked(func() {
		h.drain()
		h.recordConversation(hook.Conversation)
		h.model.AgentHook(hook, time.Now())
		h.scheduleProbe()
	})
	h.observe(func(session.State) {})
	return empty{}, nil
}

// recordConversation keeps the id with which a spawned agent resumes. The caller holds mu.
func (h *Host) recordConversation(id string) {
	spawn := h.meta.Spawn
	if spawn == nil || id == "" || id == spawn.Conversation {
		return
	}
	h.meta.Spawn = new(*spawn) // a status under way may be reading the old one
	h.meta.Spawn.Conversation = id
	h.saveSoon()
}
