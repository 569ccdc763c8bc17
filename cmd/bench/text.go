package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"time"
)

// textCases read /proc, so only Linux has them.
func textCases() []benchCase {
	if runtime.GOOS != "linux" {
		return nil
	}
	return []benchCase{
		{"marks", "10 MB of text full of combining marks, by the host's processor time", measureMarks},
		{"longline", "peak memory of tail over one line of 50 MB", measureLongLine},
	}
}

// markedText is lines of letters that each bear from one to most marks, drawn from that many kinds. It ends in lastLine.
func markedText(size, most, kinds int) []byte {
	const firstMark = 0x300
	random := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	for text.Len() < size {
		for range 80 {
			text.WriteRune('a' + random.Int32N(26))
			for range 1 + random.IntN(most) {
				text.WriteRune(rune(firstMark + random.IntN(kinds)))
			}
		}
		text.WriteByte('\n')
	}
	text.WriteString(lastLine + "\n")
	return text.Bytes()
}

func measureMarks(l *lab) ([]result, error) {
	const size = 10 * megabyte
	var results []result
	for _, text := range []struct {
		work        string
		most, kinds int
	}{
		{"accents on every letter, by CPU", 2, 5},
		{"piles of random marks, by CPU", 8, 112},
	} {
		if err := os.WriteFile(l.path("build.log"), markedText(size, text.most, text.kinds), 0o600); err != nil {
			return nil, err
		}
		medians, err := race(3, l.floodProcessorTime)
		if err != nil {
			return nil, err
		}
		results = append(results, result{work: text.work, unit: "MB/s", ours: size / megabyte / medians[0].Seconds(), target: atLeast(25)})
	}
	return results, nil
}

// floodProcessorTime is what a new host has spent, also in the kernel, by the end of a flood.
func (l *lab) floodProcessorTime(int) (time.Duration, error) {
	if err := cmp.Or(l.startFlood("flood"), l.awaitFlood("flood")); err != nil {
		return 0, err
	}
	all, err := l.sessions()
	if err != nil {
		return 0, err
	}
	spent, err := processorTime(fmt.Sprint("/proc/", all[0].PID))
	return spent, cmp.Or(err, l.remove("flood"))
}

func measureLongLine(l *lab) ([]result, error) {
	const script = `head -c 50000000 /dev/zero | tr '\0' x; echo; echo ` + lastLine + `; read stay`
	if err := l.startOurs("long", "sh", "-c", script); err != nil {
		return nil, err
	}
	if _, err := l.localterm("session", "wait", "long", "--text", lastLine, "--timeout", "120"); err != nil {
		return nil, err
	}
	running, err := l.peakMemory("tail", "long")
	asJSON, jsonErr := l.peakMemory("tail", "long", "--json")
	_, killErr := l.localterm("kill", "long")
	ended, endedErr := l.peakMemory("tail", "long")
	return []result{
		{work: "tail over a line of 50 MB, peak RSS", unit: "MB", ours: running, target: atMost(80)},
		{work: "the same as JSON", unit: "MB", ours: asJSON, target: atMost(80)},
		{work: "the same once the session has ended", unit: "MB", ours: ended, target: atMost(80)},
	}, cmp.Or(err, jsonErr, killErr, endedErr)
}

// peakMemory is the largest RSS of a call that must print megabytes, in MB.
func (l *lab) peakMemory(args ...string) (float64, error) {
	if err := resetOwnPeak(); err != nil {
		return 0, err
	}
	cmd := l.command(l.binary, args...)
	printed, err := output(cmd)
	if err != nil {
		return 0, err
	}
	if len(printed) < 10*megabyte {
		return 0, fmt.Errorf("%s printed only %d bytes", cmd, len(printed))
	}
	return peakMB(cmd), nil
}
