package desktop

import "github.com/clipperhouse/displaywidth"

// widthRuns is the table by which hosts lay text out, so that the page agrees with them whatever
// Unicode the browser knows. It is pairs: how many code points on a width begins, and that width.
func widthRuns() (runs []int) {
	const first, lastIdeograph, firstTag, lastTag = 0xa0, 0x3ffff, 0xe0000, 0xe1000
	start, current := rune(0), 1
	for r := rune(first); r <= lastTag; r++ {
		if width := displaywidth.Rune(r); width != current {
			runs = append(runs, int(r-start), width)
			start, current = r, width
		}
		if r == lastIdeograph { // the planes between are empty
			r = firstTag - 1
		}
	}
	return runs
}
