//go:build linux

package main

import (
	"fmt"
	"regexp"
	"strconv"
)

// A sequence is the numbers that are expected, each once and in order.
// They begin with first, and end somewhere from least to most.
type sequence struct {
	first, least, most int
	mayLack            func(number int) bool // may be nil
}

// mismatch says how numbers differ from the sequence, or "".
func (s sequence) mismatch(numbers []int) string {
	next := s.first
	for _, n := range numbers {
		if n < next {
			return fmt.Sprintf("%d comes after %d", n, next-1)
		}
		if n > s.most {
			return fmt.Sprintf("%d is there, and the last should be %d", n, s.most)
		}
		if missing, found := s.firstNeeded(next, n-1); found {
			return fmt.Sprintf("%d is missing, and the next is %d", missing, n)
		}
		next = n + 1
	}
	if missing, found := s.firstNeeded(next, s.least); found {
		return fmt.Sprintf("%d is missing, and none follows", missing)
	}
	return ""
}

func (s sequence) firstNeeded(from, to int) (number int, found bool) {
	for n := from; n <= to; n++ {
		if s.mayLack == nil || !s.mayLack(n) {
			return n, true
		}
	}
	return 0, false
}

// A person's echo may stand on the same row as a line.
var countedLine = regexp.MustCompile(`line (\d+) of a program that counts`)

// lineNumbers is the numbers of the counting program's lines in text.
func lineNumbers(text string) []int { return numbersMatching(countedLine, text) }

// numbersAfter is the numbers of the lines that hold only word and a number.
func numbersAfter(word, text string) []int {
	return numbersMatching(regexp.MustCompile(`(?m)^`+word+` (\d+)$`), text)
}

func numbersMatching(pattern *regexp.Regexp, text string) (numbers []int) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1]) // they are digits
		numbers = append(numbers, n)
	}
	return numbers
}
