package github

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"localterm/automation/task/tracker"
)

const (
	claimLifetime = 45 * time.Minute
	claimRenewal  = 15 * time.Minute
	// maxRemovals keeps one call of KeepClaims short. The next goes on.
	maxRemovals = 10
)

// ErrClaimed says that another device works on a task.
var ErrClaimed = errors.New("claimed by another device")

func errClaimed(task tracker.Ref, claim tracker.Claim) error {
	return fmt.Errorf("%s is %w (%.20q) until %s", task, ErrClaimed, claim.Device, formatTime(claim.ExpiresAt))
}

// A claimer writes one device's claims to one repository.
type claimer struct {
	*client
	device string
}

func sessionOf(workspaceKey string) string {
	sum := sha256.Sum256([]byte(workspaceKey))
	return hex.EncodeToString(sum[:4])
}

// Claim marks a task as this device's, if its repository has claims on. The error wraps ErrClaimed if another has it.
func Claim(ctx context.Context, store *tracker.Store, task tracker.Ref, workspaceKey string) error {
	catalog, err := store.Catalog()
	repo := catalog.Find(task.Repo)
	if err != nil || repo == nil || !repo.Claims {
		return err
	}
	c := claimer{&client{store: store, repo: *repo}, catalog.Device}
	r, err := c.readIssue(ctx, task.Number)
	if err == nil {
		err = c.claim(ctx, &r, sessionOf(workspaceKey))
	}
	if err != nil && !errors.Is(err, ErrClaimed) {
		return fmt.Errorf("claim %s: %w", task, err)
	}
	return err
}

func (c claimer) readIssue(ctx context.Context, number int) (tracker.Record, error) {
	var found issueReply
	if err := c.call(ctx, http.MethodGet, c.url("/issues/%d", number), nil, &found); err != nil {
		return tracker.Record{}, err
	}
	it, err := toItem(found)
	if err == nil && !c.isOurs(it.Task) { // either the repository has a new name, or the issue a new repository
		var name string
		name, err = c.currentName(ctx)
		if err == nil {
			err = c.rename(name)
		}
	}
	if err == nil && (!c.isOurs(it.Task) || it.Task.Number != number) {
		err = fmt.Errorf("it has moved to %s", it.Task)
	}
	return it.Record, err
}

func (c claimer) claim(ctx context.Context, r *tracker.Record, session string) error {
	if other, taken := r.ClaimElsewhere(c.device, time.Now()); taken {
		return errors.Join(errClaimed(r.Task, other), c.storeLabels(r))
	} else if c.currentLabel(r, session) != "" {
		return c.storeLabels(r)
	}
	label, err := c.add(ctx, r, session)
	if other, taken := r.ClaimElsewhere(c.device, time.Now()); taken { // it came between our read and our write
		return errors.Join(errClaimed(r.Task, other), err, c.remove(ctx, r, label))
	}
	return err
}

func claimIn(label string) (tracker.Claim, bool) {
	if claims := (&tracker.Record{Labels: []string{label}}).Claims(); len(claims) == 1 {
		return claims[0], true
	}
	return tracker.Claim{}, false
}

// currentLabel is the session's claim that is not yet due for renewal, or "".
func (c claimer) currentLabel(r *tracker.Record, session string) string {
	renewalHorizon := time.Now().Add(claimLifetime - claimRenewal)
	for _, label := range r.Labels {
		claim, ok := claimIn(label)
		isOurs := ok && claim.Device == c.device && claim.Session == session
		if isOurs && !claim.Expired(renewalHorizon) {
			return label
		}
	}
	return ""
}

func (c claimer) storeLabels(r *tracker.Record) error {
	return c.storeRecord(*r, func(stored *tracker.Record) { stored.Labels = r.Labels })
}

// add leaves r with the labels that the server then has.
func (c claimer) add(ctx context.Context, r *tracker.Record, session string) (label string, err error) {
	label = tracker.Claim{Device: c.device, Session: session, ExpiresAt: time.Now().Add(claimLifetime).UnixMilli()}.Label()
	var labels []labelReply
	if err := c.call(ctx, http.MethodPost, c.url("/issues/%d/labels", r.Task.Number), map[string][]string{"labels": {label}}, &labels); err != nil {
		return label, err
	}
	r.Labels = labelNames(labels)
	return label, c.storeLabels(r)
}

// remove takes a label off a record, and out of the repository unless another record has it.
func (c claimer) remove(ctx context.Context, r *tracker.Record, label string) error {
	if err := c.call(ctx, http.MethodDelete, c.url("/issues/%d/labels/%s", r.Task.Number, url.PathEscape(label)), nil, nil); err != nil && !isGone(err) {
		return err
	}
	without := func(from *tracker.Record) {
		from.Labels = slices.DeleteFunc(slices.Clone(from.Labels), func(other string) bool { return other == label })
	}
	without(r)
	if err := c.storeRecord(*r, without); err != nil {
		return err
	}
	content, err := c.store.Content(c.repo)
	if err == nil && !slices.ContainsFunc(content.Records, func(other tracker.Record) bool { return slices.Contains(other.Labels, label) }) {
		err = c.call(ctx, http.MethodDelete, c.url("/labels/%s", url.PathEscape(label)), nil, nil)
	}
	if isGone(err) {
		return nil
	}
	return err
}

// KeepClaims makes this device's claims those of working, which has the workspace key of each task
// with a live agent, and sweeps expired ones. It goes by the cache, and makes no request unless one is due.
func KeepClaims(ctx context.Context, store *tracker.Store, working map[tracker.Ref]string) error {
	catalog, err := store.Catalog()
	for _, repo := range catalog.Repos {
		if !repo.Claims || repo.RetryAt > time.Now().UnixMilli() {
			continue
		}
		c := claimer{client: &client{store: store, repo: repo}, device: catalog.Device}
		if failure := c.keep(ctx, working); failure != nil {
			err = errors.Join(err, fmt.Errorf("keep the claims of %s: %w", repo.Name, failure))
		}
	}
	return err
}

func (c claimer) keep(ctx context.Context, working map[tracker.Ref]string) error {
	content, err := c.store.Content(c.repo)
	if err != nil {
		return err
	}
	var removals []func() error // after the renewals, which matter more
	var refusals error
	for _, r := range content.Records {
		key, live := working[tracker.Ref{Repo: c.repo.Name, Number: r.Task.Number}]
		current := ""
		if live && !r.Gone() {
			current, err = c.renew(ctx, &r, sessionOf(key))
			if isGone(err) || hasStatus(err, http.StatusMovedPermanently, http.StatusUnprocessableEntity) { // of this issue alone
				refusals = errors.Join(refusals, err)
				continue
			} else if err != nil {
				return err
			}
		}
		for _, label := range r.Labels {
			claim, ok := claimIn(label)
			isRemovable := ok && (claim.Device == c.device || claim.Expired(time.Now()))
			if isRemovable && label != current {
				removals = append(removals, func() error { return c.remove(ctx, &r, label) })
			}
		}
	}
	for _, remove := range removals[:min(len(removals), maxRemovals)] {
		if err := remove(); err != nil {
			return errors.Join(refusals, err)
		}
	}
	return refusals
}

// renew returns the label to keep. That is "" if our claim has lapsed and another device has taken the task.
func (c claimer) renew(ctx context.Context, r *tracker.Record, session string) (string, error) {
	if label := c.currentLabel(r, session); label != "" {
		return label, nil
	}
	now := time.Now()
	held := slices.ContainsFunc(r.Claims(), func(claim tracker.Claim) bool { return claim.Device == c.device && !claim.Expired(now) })
	if _, taken := r.ClaimElsewhere(c.device, now); taken && !held {
		return "", nil
	}
	return c.add(ctx, r, session)
}
