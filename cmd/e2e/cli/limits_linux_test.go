package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

// refusalCaps is what one refusal may cost: memory for each process, and processor time for all of them together.
func refusalCaps() (memory uint64, processor time.Duration) {
	if e2e.WithRace { // the detector shadows all memory, and checks each access
		return 3 << 30, 20 * time.Second
	}
	return 512 << 20, 5 * time.Second
}

// A capped is a user whose supervisor and hosts cannot grow past the cap.
type capped struct {
	*e2e.User
	servers  []int         // their pids
	commands time.Duration // the processor time of the scripts so far
}

func underCaps(u *e2e.User, servers ...int) *capped {
	memory, _ := refusalCaps()
	for _, pid := range servers {
		u.Must(unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memory, Max: memory}, nil))
	}
	return &capped{User: u, servers: servers}
}

// spent is the processor time of the scripts and the servers so far.
func (c *capped) spent() time.Duration {
	total := c.commands
	for _, pid := range c.servers {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		c.Must(err)
		_, afterName, _ := strings.Cut(string(stat), ") ")
		for _, field := range strings.Fields(afterName)[11:13] { // utime and stime
			ticks, err := strconv.Atoi(field)
			c.Must(err)
			total += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return total
}

// shell runs a script under the caps. In it, `x N` prints N letters.
func (c *capped) shell(script string) e2e.Result {
	memory, processor := refusalCaps()
	prelude := fmt.Sprintf(`set -e; ulimit -d %d; ulimit -t %.0f; x() { head -c "$1" /dev/zero | tr '\0' "${2:-x}"; }; `, memory>>10, processor.Seconds())
	cmd := c.Command("sh", "-c", prelude+script)
	r := c.Finish(cmd)
	c.commands += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return r
}

// verb gives the error of a script that must fail.
func (c *capped) verb(script string) string {
	r := c.shell(script)
	if r.Code != 1 && r.Code != 2 {
		c.Errorf("%s is not refused: %v", script, r)
	}
	return r.Stderr
}

// pipe gives the answer of a verb that serves its standard input.
func (c *capped) pipe(script string) string { return c.shell(script).Stdout }

// flood starts a POST and goes on with letters for ever. It gives the reply's status and body.
func (c *capped) flood(path, rest string) string {
	address := strings.TrimPrefix(c.Base(), "http://")
	conn, err := net.Dial("tcp", address)
	c.Must(err)
	c.Must(conn.SetDeadline(time.Now().Add(2 * testkit.Timeout)))
	stopped := make(chan struct{})
	defer func() { conn.Close(); <-stopped }()
	go func() {
		defer close(stopped)
		_, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s", path, address, int64(1)<<40, rest)
		for letters := []byte(e2e.Kilobytes(256, 0)); err == nil; {
			_, err = conn.Write(letters)
		}
	}()
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body) // the server may hang up after it
	return fmt.Sprintf("%d %s", reply.StatusCode, body)
}

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_SECRET_STORE=file")
	agent := u.SpawnPeers("a")[0]
	shell := u.Status(u.Start("--name", "s", "--cols", "1000", "--rows", "101", "--", "sh"))
	c := underCaps(u, u.Supervisor().PID, shell.PID)
	gateway := &e2e.V1{User: u, URL: u.Base(), Token: u.OK("token")}
	view := "/view/" + shell.Token

	verb, pipe := c.verb, c.pipe
	body := func(path string) string { return c.flood(path, "\r\n"+`{"text":"`) }
	announced := func(path string) string { return c.flood(path, "Expect: 100-continue\r\n\r\n") } // as curl does
	header := func(path string) string { return c.flood(path, "X-Long: ") }
	bus := func(path string) string { return c.flood(path, "Authorization: Bearer "+agent.Bearer+"\r\n\r\n") }
	field := func(request string) string { // a path and a body, in which LONG is a text of just over 64 KiB
		path, body, _ := strings.Cut(request, " ")
		return u.Fetch("POST", u.Base()+path, strings.Replace(body, "LONG", e2e.Kilobytes(64, 1), 1)).Body
	}
	tool := func(name string) string {
		return u.ToolOutcome(agent.Post(e2e.ToolCall(name, `{"text":"`+e2e.Kilobytes(16, 1)+`"}`)).Body)
	}
	line := func(path string) string {
		stream := gateway.Stream(path)
		defer stream.Close()
		stream.Send(e2e.Kilobytes(2048, 0)) // with its newline it would be one byte over
		return stream.Await("CommandFailed")
	}
	frame := func(path string) string {
		events, stream := gateway.Stream("/v1/events"), gateway.Stream(path)
		defer events.Close()
		defer stream.Close()
		events.Await("Snapshot")
		stream.Send("\xff\xff\xff\xff")
		return events.Await("TerminalInputRejected")
	}
	websocket := func(id string) string {
		link := u.ConnectPTY(id)
		err := link.Conn.WriteBinary(link.Ctx, make([]byte, socket.MaxMessageBytes+2)) // the library lets one more through
		for err == nil {
			_, _, err = link.Conn.Read(link.Ctx)
		}
		return err.Error()
	}

	_, most := refusalCaps()
	for _, row := range []struct {
		send         func(input string) (answer string)
		input, cause string
	}{
		{verb, `localterm send s --stdin </dev/zero`, "limit of 16 MiB"},
		{verb, `yes | localterm turn s --stdin`, "limit of 16 MiB"},
		{verb, `yes | localterm exec --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm session exec s --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm message s --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm ask s --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm reply s 0 --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm tell s --stdin`, "limit of 1 MiB"},
		{verb, `yes | localterm snippet add k --stdin`, "limit is 16384"},
		{verb, `yes | localterm task add t --body -`, "limit of 65536 characters"},
		{verb, `yes | localterm secret set k -e K -v -`, "limit of 8192 bytes"},
		{verb, `yes | localterm secret export -p -`, "1 to 4096 characters"},
		{verb, `tr '\0' x </dev/zero | localterm notify setup --webhook ` + u.Base() + ` --token-stdin`, "limit of 16 KiB"},
		{verb, `localterm secret import -i /dev/zero -p x`, "at most 5 MiB"},
		{verb, `localterm theme import /dev/zero`, "limit of 1 MiB"},
		{verb, `localterm remote add noisy -- sh -c yes 2>/dev/null; localterm status noisy:s`, "over 1 MiB and no greeting"},

		{verb, `localterm run --name $(x 4097) -- true`, "limit is 4096"},
		{verb, `localterm run --cols 1001 -- true`, "1 to 1000"},
		{verb, `localterm session resize s --cols 1 --rows 1001`, "1 to 1000"},
		{verb, `localterm turn s x --key $(x 257)`, "limit of 256 characters"},
		{verb, `localterm send s x --key $(x 257)`, "limit of 256 characters"},
		{verb, `localterm session exec s true --key $(x 257)`, "limit of 256 characters"},
		{verb, `localterm tell s x --key $(x 257)`, "limit of 256 characters"},
		{verb, `localterm turn s x --max-bytes 67108865`, "limit is 64 MiB"},
		{verb, `localterm turn s x --timeout-ms 2592000001`, "30 days"},
		{verb, `localterm wait-idle s --quiet-ms 2592000001`, "30 days"},
		{verb, `localterm wait s --timeout-ms 2592000001`, "30 days"},
		{verb, `localterm ask s x --wait --timeout-ms 2592000001`, "limit of 2592000000"},
		{verb, `localterm session wait s --text x --timeout 2592001`, "limit of 2592000"},
		{verb, `localterm exec true --timeout 86401`, "limit of 86400"},
		{verb, `localterm exec true --output-limit-bytes 67108865`, "up to 64 MiB"},
		{verb, `localterm session capture s --lines 10001`, "limit of 10000"},
		{verb, `localterm session capture s --png -o -`, "limit is 100000 cells"},
		{verb, `localterm session mouse click s --col 1 --row 1 --clicks 4`, "1 to 3"},
		{verb, `localterm session mouse scroll s up --amount 1001`, "1 to 1000"},
		{verb, `localterm share s --for 8761h`, "to a year"},
		{verb, `localterm task add $(x 257)`, "limit of 256 characters"},
		{verb, `localterm task add t --repo local/$(x 101)`, "up to 100 letters"},
		{verb, `localterm epic add e --name $(x 1025)`, "limit of 1024 bytes"},
		{verb, `localterm epic add $(x 101)`, "up to 100 letters"},
		{verb, `localterm repo add a/b --api-url ` + u.Base() + ` --every 86401`, "limit of 86400"},
		{verb, `localterm workspace add $(x 1025)`, "1 to 1024 bytes"},
		{verb, `localterm workspace add w --key $(x 101)`, "up to 100 letters"},
		{verb, `localterm snippet add $(x 65) t`, "up to 64 letters"},
		{verb, `localterm secret set $(x 65) -e K -v x`, "1 to 64 letters"},
		{verb, `localterm secret set k -e $(x 65 X) -v x`, "1 to 64 of A-Z"},
		{verb, `localterm process set $(x 129)`, "1 to 128"},
		{verb, `localterm remote add $(x 65) -- true`, "up to 64 letters"},
		{verb, `localterm font family $(x 129)`, "at most 128 characters"},
		{verb, `localterm automation add $(x 121) --webhook --command true`, "at most 120 characters"},
		{verb, `localterm automation add a --webhook --command $(x 4097)`, "at most 4096 characters"},
		{verb, `localterm automation add a --webhook --prompt $(x 4097)`, "at most 4096 characters"},
		{verb, `localterm automation add a --webhook --session s --text $(x 65537)`, "at most 65536 characters"},
		{verb, `localterm automation add a --webhook --command true --limit 100001`, "at most 100000"},
		{verb, `localterm automation add a --watch --filter $(x 256) --command true`, "at most 255 characters"},

		{pipe, `truncate -s 600M line; localterm mcp <line`, "limit of 1 MiB"},
		{pipe, `printf 'Q\020\0\0\001' | cat - /dev/zero | localterm stdio`, "268435457 bytes is over the limit"},

		{header, "/api/exec", "431 "},
		{body, "/api/exec", "limit of 2 MiB"},
		{body, "/api/secrets/import", "limit of 6 MiB"},
		{body, "/api/sessions/s/inbox", "limit of 7 MiB"},
		{announced, "/api/sessions/s/turn", "limit of 97 MiB"},
		{body, "/v1/commands", "limit of 2 MiB"},
		{body, view + "/input", "limit of 2 MiB"},
		{body, view + "/message", "limit of 2 MiB"},
		{body, view + "/upload?name=a", "limit of 64 MiB"},
		{bus, "/mcp", "413 "},
		{tool, "post_note", "limit is 16384"},
		{field, `/api/sessions {"command":"LONG"}`, "at most 65536 characters"},
		{field, `/api/sessions/s/input {"data":"LONG"}`, "at most 65536 characters"},
		{field, `/api/sessions/s/wait {"mode":"regex","regex":"LONG"}`, "at most 65536 characters"},
		{field, `/api/sessions/s/turn {"text":"x","key":"LONG"}`, "at most 256 characters"},
		{line, "/v1/stream", "limit of 2 MiB"},
		{frame, "/v1/terminal", "up to 128 KiB"},
		{websocket, shell.ID, "MessageTooBig"},
	} {
		before := c.spent()
		e2e.Contains(t, "the answer to "+row.input, row.send(row.input), row.cause)
		if cost := c.spent() - before; cost > most {
			t.Errorf("%s took %v of processor time, and the cap is %v", row.input, cost, most)
		}
	}
	e2e.Equal(t, "a turn afterwards", u.Turn("s", "echo $((6*7))").Output, "42")
}
