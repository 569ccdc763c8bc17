package tracker

import "testing"

func TestWhatIsDone(t *testing.T) {
	issue, pull := Ref{"o/r", 1}, Ref{"o/r", 2}
	for _, test := range []struct {
		state, reason, pull string
		want                bool
	}{
		{Open, "", "", false},
		{Closed, "not_planned", "", true},
		{Closed, "completed", Open, false},
		{Closed, "completed", Closed, false},
		{Open, "", Merged, true},
		{Open, "reopened", Merged, false},
		{Closed, "completed", Merged, true},
	} {
		records := []Record{{Task: issue, Kind: Issue, State: test.state, StateReason: test.reason}}
		if test.pull != "" {
			records = append(records, Record{Task: pull, Kind: PR, State: test.pull, Closes: []Ref{{"O/Old", 1}}})
		}
		x := NewIndex(Catalog{Repos: []Repo{{Name: "o/r", Aliases: []string{"o/old"}}}}, []Content{{Records: records}})
		if got := x.Done(issue); got != test.want {
			t.Errorf("%+v: done is %v", test, got)
		}
	}
}
