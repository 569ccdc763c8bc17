package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

func epicCases() []benchCase {
	return []benchCase{{"epic", "epic_status at 1,000 members", measureEpic}}
}

// planEpic makes an anchor with members, each with a text and two dependencies, and every fifth with a workspace.
func (l *lab) planEpic(members int) error {
	home := registry.Home(l.path("state"))
	store := tracker.New(home)
	anchor, err := store.AddLocal("local/big", l.dir, tracker.Draft{Title: "Everything"})
	catalog, catalogError := store.Catalog()
	if err := cmp.Or(err, catalogError); err != nil {
		return err
	}
	ref := func(i int) tracker.Ref { return tracker.Ref{Repo: anchor.Task.Repo, Number: i + 2} }
	err = store.UpdateContent(catalog.Repos[0], func(c *tracker.Content) error {
		for i := range members {
			r := tracker.Record{Task: ref(i), Kind: tracker.Issue, State: tracker.Open, Title: fmt.Sprint("Task ", i), Body: strings.Repeat("Some words. ", 40), Parent: anchor.Task}
			if i >= 10 {
				r.BlockedBy = []tracker.Ref{ref(i - 10), ref(i / 2)}
			}
			c.Records = append(c.Records, r)
		}
		return nil
	})
	for i := 0; i < members && err == nil; i += 5 {
		_, err = agent.Manager{Home: home}.Add(l.ctx, agent.NewWorkspace{Name: ref(i).String(), Dir: l.dir, Task: ref(i)})
	}
	if err == nil {
		_, err = l.localterm("epic", "add", "big", "--anchor", anchor.Task.String())
	}
	return err
}

func measureEpic(l *lab) ([]result, error) {
	const members = 1000
	const config = `{"agents":{"fake":{"command":["sh","-c","echo $LOCALTERM_MCP_TOKEN; read _"]}}}`
	base, err := l.serve()
	if err := cmp.Or(err, l.planEpic(members), os.WriteFile(l.path("state/config.json"), []byte(config), 0o600)); err != nil {
		return nil, err
	}
	id, err := l.localterm("spawn", "local/big#2", "--agent", "fake")
	_, waitError := l.localterm("wait-idle", strings.TrimSpace(id))
	bearer, tailError := l.localterm("tail", strings.TrimSpace(id))
	if err := cmp.Or(err, waitError, tailError); err != nil {
		return nil, err
	}
	whole, transport := expect(fmt.Sprintf(`"total":%d`, members)), &http.Transport{}
	tool := func(int) error {
		request, err := http.NewRequestWithContext(l.ctx, http.MethodPost, base+agent.MCPPath,
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"epic_status","arguments":{}}}`))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + strings.TrimSpace(bearer)}, "Content-Type": {"application/json"}}
		reply, err := transport.RoundTrip(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		answer, err := io.ReadAll(reply.Body)
		return expect(fmt.Sprintf(`\"total\":%d`, members))(string(answer), err)
	}
	medians, err := race(30, timed(tool), timed(func(int) error { return whole(l.localterm("epic", "status", "--json")) }))
	if err != nil {
		return nil, err
	}
	return []result{
		{work: "epic_status over MCP, 1,000 members", unit: "ms", ours: milliseconds(medians[0]), target: atMost(50)},
		{work: "the same from the CLI", unit: "ms", ours: milliseconds(medians[1]), target: atMost(50)},
	}, nil
}
