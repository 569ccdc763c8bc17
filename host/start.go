package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"localterm/host/agentstate"
	"localterm/host/drive"
	"localterm/host/drive/calls"
	"localterm/host/history"
	"localterm/host/launch/scope"
	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/host/scrollback"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/appearance"
	"localterm/registry/watch"
)

// Main is a host process: it reads a wire.Launch, answers with a wire.Launched, and returns
// its exit status when the session is over.
// builtInPatterns gives those of the built-in coding agents, and is called at first need.
func Main(builtInPatterns func() agentstate.Patterns) int {
	// Catching these also gives the program their default actions, whatever the launcher ignored.
	stop := make(chan os.Signal, 4)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE,
		syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGXFSZ)

	var launch wire.Launch
	if err := json.NewDecoder(os.Stdin).Decode(&launch); err != nil {
		fmt.Fprintln(os.Stderr, "error: a host is started by `localterm run`:", err)
		return 2
	}
	h, err := start(launch, builtInPatterns)
	if err != nil {
		replyError := json.NewEncoder(os.Stdout).Encode(wire.Launched{Error: err.Error()})
		if replyError != nil && launch.Ticket != nil {
			os.RemoveAll(string(launch.Dir)) // the launcher is gone, and the folder may have a record
		}
		return 1
	}
	replyError := json.NewEncoder(os.Stdout).Encode(wire.Launched{Meta: h.meta})
	if replyError != nil && h.hasLostItsName() {
		h.kill(registry.ReasonKilled)
	}
	go h.followSignals(stop)
	go h.enterScope(launch.Env)
	h.begin()
	h.run()
	return 0
}

// hasLostItsName says whether another session has taken the name. That can happen if the launcher, which reserves
// the name, died before this host was recorded.
func (h *Host) hasLostItsName() (lost bool) {
	if h.meta.Name == "" {
		return false
	}
	home := h.dir.Home()
	_ = home.WithNames(func() error { // in doubt, the session goes on
		running, err := home.Named(h.meta.Name)
		lost = len(running) > 1
		return err
	})
	return lost
}

// enterScope runs beside the session, which works without a scope too.
func (h *Host) enterScope(env [][]byte) {
	if h.options.OneShot {
		return
	}
	if err := scope.Enter(h.dir.ID(), stringsOf(env)); err != nil {
		fmt.Fprintln(os.Stderr, "the session has no systemd scope of its own:", err)
	}
	h.locked(func() { h.recordActivity(0) })
}

// start returns once the program runs and its record is on disk. After a failure the process
// exits, which frees all that it holds, and the launcher removes the folder.
func start(launch wire.Launch, builtInPatterns func() agentstate.Patterns) (h *Host, err error) {
	h = &Host{dir: registry.Dir(launch.Dir), options: launch.Options, firstDir: string(launch.Cwd), killed: make(chan error, 1)}
	h.builtInPatterns = builtInPatterns
	for _, value := range launch.Masked {
		h.hide(string(value))
	}
	h.calls = calls.NewTable(h.dir.Path(registry.KeysFile))
	h.running, h.end = context.WithCancelCause(context.Background())
	h.claim, err = h.dir.Claim()
	if err != nil {
		return nil, err
	}
	h.listener, err = listen(h.dir)
	if err != nil {
		return nil, err
	}
	h.terminal, err = openTerminal(launch.Size)
	if err != nil {
		return nil, err
	}
	if launch.Revive {
		err = h.resumeRecords(launch.Size)
		if launch.Spawn != nil { // an agent resumes by other arguments
			h.meta.Spawn = launch.Spawn
			h.meta.Args = stringsOf(launch.Argv[1:])
		}
	} else {
		err = h.beginRecords(launch)
	}
	if err != nil {
		return nil, err
	}
	config, err := h.startProgram(launch)
	if err != nil {
		return nil, err
	}
	h.meta.FirstLine = h.screen.CursorLine()
	h.connect(config)

	now := time.Now().UnixMilli()
	m := &h.meta
	m.Protocol = wire.Protocol
	m.ID = h.dir.ID()
	m.PID = os.Getpid()
	m.ChildPID = h.child
	m.Status = registry.Running
	m.Path = string(launch.Path)
	m.Cwd = string(launch.Cwd)
	m.Cols = launch.Cols
	m.Rows = launch.Rows
	m.StartedAt = now
	m.LastByteAt = now
	if h.options.OneShot {
		err = h.claim.WriteUnsynced(h.meta)
	} else {
		err = errors.Join(h.storeEnv(launch), h.claim.Reserve(), h.claim.Write(h.meta))
	}
	if err == nil && launch.Ticket != nil {
		err = os.Symlink(m.ID, string(launch.Ticket))
	}
	if err != nil {
		_ = syscall.Kill(-h.child, syscall.SIGKILL) // it may be gone already
		return nil, err
	}
	h.wakeSupervisor()
	return h, nil
}

func (h *Host) beginRecords(launch wire.Launch) (err error) {
	argv := stringsOf(launch.Argv)
	h.meta = registry.Meta{
		Name: launch.Name, Label: launch.Label, Title: launch.Label, Note: launch.Note, Owner: launch.Owner,
		Token: registry.NewToken(), WatchToken: registry.NewToken(),
		Cmd: argv[0], Args: argv[1:], Spawn: launch.Spawn, Login: launch.Login, Unpinned: launch.Unpinned, Scope: cmp.Or(launch.Scope, string(launch.Cwd)),
	}
	if launch.Owner == "" { // localterm's own commands run once
		h.meta.StartCommand = launch.Command
	}
	h.givenTitle = launch.Label
	h.events.dir = h.dir
	h.history = history.NewWriter(h.dir)
	h.screen = vt.New(launch.Cols, launch.Rows)
	h.log, err = scrollback.NewWriter(h.dir, h.screen, scrollback.DefaultKeep)
	return err
}

// resumeRecords goes on where an ended session's files stop.
func (h *Host) resumeRecords(size wire.Size) (err error) {
	h.meta, err = h.claim.Read()
	if err != nil {
		return err
	}
	m := &h.meta
	m.ExitCode = nil
	m.Reason = ""
	m.EndedAt = 0
	m.Warning = ""
	m.Title = m.Label
	m.Cause = ""
	if h.options.Command != "" {
		m.Command = nil
	}
	h.givenTitle = m.Label
	h.events.resume(h.dir)
	h.screen, h.log, err = scrollback.Resume(h.dir, scrollback.DefaultKeep)
	if err != nil {
		return err
	}
	h.history, err = history.Resume(h.dir, h.log.Offset())
	if err != nil {
		return err
	}
	now := time.Now()
	fresh := h.screen.Leave()
	h.log.Append(fresh, now)
	h.screen.Feed(fresh)
	h.log.Resize(size.Cols, size.Rows, now)
	h.screen.Resize(size.Cols, size.Rows)
	return nil
}

// startProgram returns what the model should know of it.
func (h *Host) startProgram(launch wire.Launch) (config session.Config, err error) {
	program := shell.Start{
		Path: string(launch.Path), Argv: stringsOf(launch.Argv), Env: programEnv(stringsOf(launch.Env), h.dir),
		Login: launch.Login, ForCommand: launch.OneShot || launch.Command != "", Shims: h.dir.Home().ShimsPath(),
	}
	config.Shell = shell.Interactive(program.Argv)
	if config.Shell == shell.None && launch.Login {
		config.Shell = shell.POSIX
	}
	program, config.Hooked, err = shell.WithHooks(program, string(h.dir))
	if err != nil {
		return config, fmt.Errorf("write the shell's hooks: %w", err)
	}
	h.adopts = procs.AdoptOrphans()
	slave := h.terminal.slave.Fd()
	h.child, err = syscall.ForkExec(string(launch.Path), program.Argv, &syscall.ProcAttr{
		Dir: string(launch.Cwd), Env: program.Env, Files: []uintptr{slave, slave, slave},
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		return config, explainExec(string(launch.Path), err)
	}
	config.Child = h.child
	config.Command = program.Argv
	return config, nil
}

// connect joins the terminal to the model and the driver.
func (h *Host) connect(config session.Config) {
	h.prober = ready.New(h.terminal.masterFd, int(h.terminal.slave.Fd()), h.child)
	h.keyboard = newKeyboard(h.running, h.terminal, h.prober)
	h.screen.Reply = h.keyboard.reply
	h.screen.Theme = appearance.Store{Home: h.dir.Home()}.Recolor

	config.Patterns = h.loadAgentPatterns
	config.HasOwnPatterns = h.hasOwnAgentPatterns()
	config.History = commandHistory{h}
	if h.meta.Spawn != nil {
		config.Agent = h.meta.Spawn.Agent
	}
	h.model = session.New(h.screen, config, time.Now())
	h.model.Watch(h.eventWatcher())
	verbs := drive.Config{ID: h.dir.ID(), Dir: string(h.dir), FirstLine: h.meta.FirstLine, Announce: h.announce}
	h.driver = drive.New(verbs, h.model, drivenTerminal{h}, drivenProcesses{h})
}

// begin starts what a new session does by itself.
func (h *Host) begin() {
	h.locked(func() {
		if h.options.Attached {
			h.expectLauncher()
		}
		h.restartGrace()
		h.scheduleProbe()
	})
	if h.options.OneShot {
		h.expectOneShot()
	} else {
		go h.restoreDeletedFiles()
	}
	if h.options.Command != "" {
		h.beginStartCommand()
	}
}

// wakeSupervisor touches the session's folder, as a supervisor watches the one above.
func (h *Host) wakeSupervisor() {
	_ = watch.Touch(string(h.dir)) // without it, the session is only noticed later
}

func explainExec(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot start %s: its interpreter is missing (check the #! line, and that it does not end in CR)", path)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("cannot start %s: %w (a script needs a #! line)", path, err)
	}
	return fmt.Errorf("cannot start %s: %w", path, err)
}

func stringsOf(list [][]byte) []string {
	out := make([]string, len(list))
	for i, item := range list {
		out[i] = string(item)
	}
	return out
}
