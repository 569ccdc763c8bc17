package calls

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// A record is a key's number, from 1, and its hash. Nothing of what was typed is in it.
const recordBytes = 16

// usedKeys is a ring of the latest keys under which something was typed. Its file is the same
// ring, so it never grows past the limit and is never rewritten.
type usedKeys struct {
	path  string // "" keeps them in memory only
	limit uint64

	loaded bool
	hashes []uint64 // by slot
	count  uint64   // of all keys ever added
	saved  uint64   // the number of the last one that the disk took
}

func hashOf(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.LittleEndian.Uint64(sum[:])
}

func (s *usedKeys) slot(number uint64) uint64 { return (number - 1) % s.limit }

func (s *usedKeys) has(key string) (bool, error) {
	if s.path != "" && !s.loaded {
		if err := s.load(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		s.loaded = true
	}
	return slices.Contains(s.hashes, hashOf(key)), nil
}

func (s *usedKeys) load() error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(s.limit*recordBytes)))
	if err != nil {
		return err
	}
	for ; len(data) >= recordBytes; data = data[recordBytes:] {
		number := binary.LittleEndian.Uint64(data)
		inPlace := number > 0 && s.slot(number) == uint64(len(s.hashes))
		if inPlace {
			s.count = max(s.count, number)
		}
		s.hashes = append(s.hashes, binary.LittleEndian.Uint64(data[8:]))
	}
	s.saved = s.count
	return nil
}

// add follows a call of has.
func (s *usedKeys) add(key string) {
	s.count++
	slot := s.slot(s.count)
	if slot == uint64(len(s.hashes)) {
		s.hashes = append(s.hashes, 0)
	}
	s.hashes[slot] = hashOf(key)
	if s.path != "" {
		_ = s.save() // a full disk must not stop the typing: this host still knows the key, and the next add tries again
	}
}

// save does not sync: what the kernel has outlives a host, and a turn must not wait for the disk.
func (s *usedKeys) save() error {
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for s.saved < s.count {
		number := s.saved + 1
		slot := s.slot(number)
		record := binary.LittleEndian.AppendUint64(nil, number)
		record = binary.LittleEndian.AppendUint64(record, s.hashes[slot])
		if _, err := file.WriteAt(record, int64(slot*recordBytes)); err != nil {
			return err
		}
		s.saved = number
	}
	return nil
}
