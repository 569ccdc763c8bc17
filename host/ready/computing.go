package ready

import (
	"sync"
	"time"

	"localterm/host/procs"
)

// sampleEvery bounds the cost of looking at a job's processes.
const sampleEvery = 25 * time.Millisecond

// A cpuMeter tells, where there is no probe, whether a job computes. That it does not says nothing: it may sleep or read.
type cpuMeter struct {
	mu        sync.Mutex
	group     int
	sampledAt time.Time
	first     procs.Usage // the first of the latest samples that all found it running
	latest    procs.Usage
}

// computes is true of a job that has been running at each sample for some time, and has used the processor since.
func (m *cpuMeter) computes(group int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if group != m.group || time.Since(m.sampledAt) >= sampleEvery {
		wasRunning := m.latest.Running && group == m.group
		m.group = group
		m.latest = procs.GroupUsage(group)
		m.sampledAt = time.Now()
		if !wasRunning {
			m.first = m.latest
		}
	}
	return m.latest.Running && m.latest.CPUTime != m.first.CPUTime
}
