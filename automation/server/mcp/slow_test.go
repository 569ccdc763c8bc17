package mcp

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// lasting is work that takes this long, unless it is cancelled.
func lasting(length time.Duration) func(context.Context) (any, error) {
	return func(ctx context.Context) (any, error) {
		select {
		case <-time.After(length):
			return "done", nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func handleIn(result any) string {
	fields, _ := result.(object)
	handle, _ := fields["handle"].(string)
	return handle
}

func TestASlowCallGivesAHandleAndThenItsResultOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := newSlowCalls(t.Context(), 10*time.Second)
		if result, err := calls.start(t.Context(), lasting(time.Second)); result != "done" || err != nil {
			t.Fatalf("a quick call: %v, %v", result, err)
		}
		result, _ := calls.start(t.Context(), lasting(25*time.Second))
		handle := handleIn(result)
		if result, err := calls.resume(t.Context(), handle); handleIn(result) != handle || err != nil {
			t.Fatalf("after 20 s: %v, %v", result, err)
		}
		if result, err := calls.resume(t.Context(), handle); result != "done" || err != nil {
			t.Fatalf("after 25 s: %v, %v", result, err)
		}
		if result, err := calls.resume(t.Context(), handle); err == nil {
			t.Errorf("a second time: %v", result)
		}
	})
}

func TestACancelledCallStopsItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := newSlowCalls(t.Context(), time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		_, _ = calls.start(ctx, lasting(time.Hour)) // nobody reads a cancelled call's result
		calls.running.Wait()
		if took := time.Since(began); took != time.Second {
			t.Errorf("the work went on for %v", took)
		}
	})
}

func TestOnlyRunningCallsCountAgainstTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := newSlowCalls(t.Context(), time.Millisecond)
		for range maxSlowCalls {
			if _, err := calls.start(t.Context(), lasting(time.Minute)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := calls.start(t.Context(), lasting(0)); err == nil {
			t.Error("a call past the limit was taken")
		}
		calls.running.Wait()
		if result, err := calls.start(t.Context(), lasting(0)); result != "done" {
			t.Errorf("with only unfetched results: %v, %v", result, err)
		}
	})
}
