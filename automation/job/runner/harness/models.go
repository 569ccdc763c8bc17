package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"
)

const modelsTimeout = 15 * time.Second

// Model is one that pi has the keys for.
type Model struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Provider      string `json:"provider"`
	ContextWindow *int64 `json:"contextWindow,omitempty"`
	Reasoning     *bool  `json:"reasoning,omitempty"`
}

// Models asks pi, and once more without its extensions, since a broken one can stop it. There are none if it is missing or fails.
func (c Call) Models(ctx context.Context) []Model {
	for _, args := range [][]string{{"--no-session"}, {"--no-session", "--no-extensions"}} {
		models, err := c.askModels(ctx, args)
		if len(models) > 0 {
			return models
		}
		if err != nil {
			slog.Warn("pi has listed no models", "err", NewRedactor(c.Secrets).error(err))
		}
	}
	return []Model{}
}

func (c Call) askModels(ctx context.Context, args []string) ([]Model, error) {
	ctx, cancel := WithLimit(ctx, modelsTimeout)
	defer cancel()
	p, err := c.startPi(ctx, args...)
	if err != nil {
		return nil, err
	}
	data, err := p.call("get_available_models", map[string]any{})
	if err = p.close(err); err != nil {
		return nil, err
	}
	var answer struct{ Models []Model }
	err = json.Unmarshal(data, &answer)
	for i, m := range answer.Models {
		answer.Models[i].Name = cmp.Or(m.Name, m.ID)
	}
	return slices.DeleteFunc(answer.Models, func(m Model) bool { return m.ID == "" }), err
}
