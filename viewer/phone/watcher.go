package phone

import (
	"context"
	"slices"

	"localterm/host/wire"
	"localterm/viewer/mask"
)

// mask hides every token that exists at the time of the call. A token is stored before anything can print it,
// so call this after reading what is to be shown.
func (s *Server) mask(ctx context.Context) (*mask.Mask, error) {
	fresh, err := s.tokens.freshScan(ctx)
	if err != nil {
		return nil, err
	}
	return fresh.mask(), nil
}

// A watcherFilter takes the tokens out of one watcher's snapshots.
type watcherFilter struct {
	server         *Server
	source, masked snapshot // the last one
}

func (f *watcherFilter) apply(ctx context.Context, source snapshot) (snapshot, error) {
	masked := source
	masked.rows = f.masked.rows
	masked.summary = f.masked.summary
	if source.rows == f.source.rows && source.summary.equals(f.source.summary) {
		return masked, nil
	}
	m, err := f.server.mask(ctx)
	if err != nil {
		return snapshot{}, err
	}
	masked.summary = maskSummary(m, source.summary)
	if source.rows != f.source.rows {
		masked.rows = new(maskRows(m, *source.rows))
	}
	f.source = source
	f.masked = masked
	return masked, nil
}

func maskSummary(m *mask.Mask, s summary) summary {
	s.card = s.forWatcher()
	for _, text := range []*string{&s.Name, &s.Command, &s.Title, &s.Question, &s.Heading, &s.Detail} {
		*text = m.Text(*text)
	}
	return s
}

// maskRows takes history and screen as one, since a token may begin in the first and end in the second.
func maskRows(m *mask.Mask, rows wire.RowsReply) wire.RowsReply {
	all := m.Rows(slices.Concat(rows.History, rows.Screen))
	screenAt := len(rows.History)
	rows.History = all[:screenAt]
	rows.Screen = all[screenAt:]
	return rows
}
