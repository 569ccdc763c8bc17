package tracker

import (
	"strconv"
	"strings"
	"time"
)

// A record's kind.
const (
	Issue = "issue"
	PR    = "pr"
)

// A record's state. Deleted and Moved are what is left of one that its repository no longer has.
const (
	Open    = "open"
	Closed  = "closed"
	Merged  = "merged"
	Deleted = "deleted"
	Moved   = "moved"
)

// The combined result of a pull request's checks. It is "" if they could not be read.
const (
	CIPassing = "success"
	CIFailing = "failure"
	CIPending = "pending"
	CINone    = "none"
)

// The combined result of a pull request's reviews. It is "" without a verdict.
const (
	Approved         = "approved"
	ChangesRequested = "changes_requested"
)

// Record is an issue or a pull request. Its text is untrusted. Times are epoch milliseconds.
type Record struct {
	Task        Ref      `json:"task"`
	ID          int64    `json:"id,omitempty"` // the provider's own
	Kind        string   `json:"kind"`
	Title       string   `json:"title"`
	Body        string   `json:"body,omitempty"`
	State       string   `json:"state"`
	StateReason string   `json:"state_reason,omitempty"`
	URL         string   `json:"url,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	Parent      Ref      `json:"parent,omitzero"`
	Children    []Ref    `json:"children,omitempty"` // as far as the provider lists them
	BlockedBy   []Ref    `json:"blocked_by,omitempty"`
	MovedTo     Ref      `json:"moved_to,omitzero"`
	UpdatedAt   int64    `json:"updated_at"`
	FetchedAt   int64    `json:"fetched_at,omitempty"`

	// Of a pull request. All but Closes are known only while it is open.
	Closes   []Ref  `json:"closes,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Draft    bool   `json:"draft,omitempty"`
	CI       string `json:"ci,omitempty"`
	Conflict *bool  `json:"conflict,omitempty"` // nil until the provider has worked it out
	Review   string `json:"review,omitempty"`
}

// Gone says whether its repository no longer has it.
func (r *Record) Gone() bool { return r.State == Deleted || r.State == Moved }

// Draft is an issue that is yet to be created.
type Draft struct {
	Title     string
	Body      string
	Parent    Ref // zero for none
	BlockedBy []Ref
}

const (
	claimPrefix = "localterm:w:"
	// BareClaim is a label that says that somebody works on a record, but not who or until when.
	BareClaim = "working"
)

// Claim is a lease on a record, kept as one of its labels. It is no proof of a process.
type Claim struct {
	Device    string `json:"device"`
	Session   string `json:"session"`
	ExpiresAt int64  `json:"expires_at"` // in whole seconds, as epoch milliseconds
}

// Label is the claim as its record carries it.
func (c Claim) Label() string {
	return claimPrefix + c.Device + ":" + c.Session + ":" + strconv.FormatInt(c.ExpiresAt/1000, 10)
}

// Expired says whether the lease has run out.
func (c Claim) Expired(now time.Time) bool { return c.ExpiresAt <= now.UnixMilli() }

// Claims is those among its labels.
func (r *Record) Claims() (claims []Claim) {
	for _, label := range r.Labels {
		rest, ok := strings.CutPrefix(label, claimPrefix)
		if parts := strings.Split(rest, ":"); ok && len(parts) == 3 {
			if seconds, err := strconv.ParseUint(parts[2], 10, 40); err == nil {
				claims = append(claims, Claim{parts[0], parts[1], int64(seconds) * 1000})
			}
		}
	}
	return claims
}

// ClaimElsewhere is an unexpired claim of another device than this one.
func (r *Record) ClaimElsewhere(device string, now time.Time) (Claim, bool) {
	for _, claim := range r.Claims() {
		if claim.Device != device && !claim.Expired(now) {
			return claim, true
		}
	}
	return Claim{}, false
}
