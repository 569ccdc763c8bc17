package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"localterm/registry"
	"localterm/registry/atomicfile"
	"localterm/registry/schema"
)

const (
	storeFile = "automations.json"
	// storeVersion follows the Node localterm's 4, which kept each run's output in this file.
	storeVersion  = 5
	outputVersion = 1
)

// state is what automations.json holds. A change is made to a copy, which counts once it is stored.
type state struct {
	atomicfile.Versioned
	Automations []*Automation `json:"automations"`
	// Tasks is the runs under way. They outlast a cleared history and a deleted automation.
	Tasks    []Task     `json:"tasks"`
	SetAside []setAside `json:"setAside,omitempty"`
	// Discarded is the runs that the last change dropped, whose folders a crash may have left.
	Discarded []string `json:"discarded,omitempty"`
}

// setAside is a record that could not be read. It stays in the file, for its owner to mend.
type setAside struct {
	Problem string          `json:"problem"`
	Record  json.RawMessage `json:"record"`
}

func (s *state) find(id string) *Automation {
	if i := slices.IndexFunc(s.Automations, func(a *Automation) bool { return a.ID == id }); i >= 0 {
		return s.Automations[i]
	}
	return nil
}

func (s *state) clone() *state {
	c := &state{Automations: make([]*Automation, len(s.Automations)), Tasks: append([]Task{}, s.Tasks...), SetAside: s.SetAside}
	for i, a := range s.Automations {
		c.Automations[i] = new(*a)
		c.Automations[i].Runs = append([]Run{}, a.Runs...)
	}
	return c
}

// runIDs is the runs whose folders are in use.
func (s *state) runIDs() map[string]bool {
	ids := map[string]bool{}
	for _, a := range s.Automations {
		for _, run := range a.Runs {
			ids[run.RunID] = true
		}
	}
	for _, task := range s.Tasks {
		ids[task.RunID] = true
	}
	return ids
}

type store struct{ home registry.Home }

// save takes no lock, as only the supervisor writes the file.
func (st store) save(s *state) error {
	return registry.Store[state]{Path: st.home.Path(storeFile), Version: storeVersion}.Write(*s)
}

// storedFile is state with its records unread, so that a bad one costs only itself.
type storedFile struct {
	state
	Automations []json.RawMessage `json:"automations"`
}

// read gives nil if there is no file. The records that were set aside follow the others, as they may have been mended.
func (st store) read() (*storedFile, error) {
	var file storedFile
	path := st.home.Path(storeFile)
	found, err := registry.Store[storedFile]{Path: path, Version: storeVersion}.ReadInto(&file)
	if !found {
		return nil, err
	}
	if file.Version < 1 || file.Automations == nil {
		return nil, fmt.Errorf("%s is not a file of automations: it lacks a version or the list", path)
	}
	for _, earlier := range file.SetAside {
		file.Automations = append(file.Automations, earlier.Record)
	}
	return &file, nil
}

func (st store) load() (*state, error) {
	file, err := st.read()
	if file == nil {
		return &state{}, err
	}
	s := &state{Tasks: file.Tasks, Discarded: file.Discarded}
	lastAlive := st.lastAlive()
	for _, record := range file.Automations {
		_, outputs, err := s.admit(record, lastAlive)
		if err != nil {
			s.SetAside = append(s.SetAside, setAside{nameIn(record) + err.Error(), record})
			continue
		}
		for runID, output := range outputs {
			if err := st.writeOutput(runID, output); err != nil {
				return &state{}, err
			}
		}
	}
	if file.Version < storeVersion {
		return s, st.upgrade(s, file.Version)
	}
	return s, nil
}

// admit adds a stored automation, unless it cannot be read or its id is in use.
func (s *state) admit(record []byte, lastAlive int64) (a *Automation, outputs map[string]Output, err error) {
	a, outputs, err = readRecord(record, lastAlive)
	if err != nil {
		return nil, nil, err
	}
	if s.find(a.ID) != nil {
		return nil, nil, errors.New("its id is in use")
	}
	s.Automations = append(s.Automations, a)
	return a, outputs, nil
}

// nameIn helps to find a bad record, if that much of it can be read.
func nameIn(record json.RawMessage) string {
	var named struct{ Name string }
	if json.Unmarshal(record, &named) != nil || named.Name == "" {
		return ""
	}
	return fmt.Sprintf("%.120q: ", named.Name)
}

// upgrade keeps the original beside the new file.
func (st store) upgrade(s *state, version int) error {
	original, err := os.ReadFile(st.home.Path(storeFile))
	backup := st.home.Path(fmt.Sprintf("%s.v%d.bak", storeFile, version))
	if _, taken := os.Stat(backup); taken == nil {
		backup = fmt.Sprintf("%s.%s", backup, registry.NewToken()[:8])
	}
	if err == nil {
		err = atomicfile.Replace(backup, original)
	}
	if err != nil {
		return fmt.Errorf("keep a backup of %s: %w", storeFile, err)
	}
	slog.Info("upgraded the automations", "backup", backup)
	return st.save(s)
}

// checkStored holds a record to the rules that it would have met over HTTP.
func checkStored(a *Automation) error {
	if !isPlainID(a.ID) || slices.ContainsFunc(a.Runs, func(r Run) bool { return !isPlainID(r.RunID) }) {
		return errors.New("it, or one of its runs, has no usable id")
	}
	if a.Lifecycle != active && a.Lifecycle != finished {
		return errors.New("lifecycle must be active or finished")
	}
	for _, run := range a.Runs {
		if !slices.Contains([]string{launched, Running, Completed, Failed, Skipped, Missed}, run.Status) {
			return fmt.Errorf("its run %s has the unknown status %.50q", run.RunID, run.Status)
		}
	}
	spec, _ := json.Marshal(a.Spec) // a Spec always encodes
	if err := schema.Decode(spec, &Draft{}); err != nil {
		return err
	}
	return a.checkValues()
}

// isPlainID says whether an id can name a file.
func isPlainID(id string) bool { return id != "." && filepath.IsLocal(id) && id == filepath.Base(id) }

func (st store) runDir(runID string) string { return st.home.Path("runs", runID) }

func (st store) removeDiscarded(s *state) {
	for _, id := range s.Discarded {
		if isPlainID(id) {
			os.RemoveAll(st.runDir(id))
		}
	}
}

type storedOutput struct {
	atomicfile.Versioned
	Output
}

func (st store) outputStore(runID string) registry.Store[storedOutput] {
	return registry.Store[storedOutput]{Path: filepath.Join(st.runDir(runID), "output.json"), Version: outputVersion}
}

func (st store) writeOutput(runID string, output Output) error {
	if err := os.MkdirAll(st.runDir(runID), 0o700); err != nil {
		return err
	}
	return st.outputStore(runID).Write(storedOutput{Output: output})
}

func (st store) readOutput(runID string) Output {
	stored, _ := st.outputStore(runID).Read() // a damaged file shows as no output
	return stored.Output
}
