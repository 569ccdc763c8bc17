package secret

import "testing"

func TestRedact(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		env              []string
	}{
		{"each time", "a hunter2 hunter2hunter2.", "a * **.", []string{"K=hunter2"}},
		{"short values stay", "abc äöü", "abc äöü", []string{"K=abc", "L=äöü", "M="}},
		{"signs are literal", "a.c=(d abc=(d", "* abc=(d", []string{"K=a.c=(d"}},
		{"one inside another", "<abcdefgh>", "<*>", []string{"K=cdef", "L=abcdefgh"}},
		{"overlapping", "<abcdefgh>", "<*>", []string{"K=abcde", "L=defgh"}},
		{"whole, with its spaces", "< one \ntwo\n>", "<*>", []string{"K= one \ntwo\n"}},
		{"CRLF", "<one\r\n\r\ntwo>", "<*>", []string{"K=one\n\ntwo"}},
		{"CRLF made LF", "<one\ntwo>", "<*>", []string{"K=one\r\ntwo"}},
		{"trimmed line ends", "<one\n  two>", "<*>", []string{"K=one  \n  two \n"}},
		{"a tab as spaces", "<one     two>", "<*>", []string{"K=one\ttwo"}},
		{"lines joined", "<one two>", "<*>", []string{"K=one\ntwo"}},
		{"indented", "  one\n  two", "  *", []string{"K=one\ntwo"}},
		{"long lines by themselves", "> 0123456789abcdef\n> end\n> fedcba9876543210", "> *\n> end\n> *", []string{"K=0123456789abcdef\nend\nfedcba9876543210"}},
		{"mostly blank", "a b", "a b", []string{"K=a    "}},
		{"not text", "<\xffab\ncd>", "<*>", []string{"K=\xffab\ncd"}},
	} {
		if got := Redact(c.text, c.env); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
