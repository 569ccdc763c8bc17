package appearance

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"howett.net/plist"
)

func readXMLPlist(text []byte) (Colors, error) {
	if bytes.HasPrefix(text, []byte("<?xml")) { // it may name an encoding that the text no longer has
		_, text, _ = bytes.Cut(text, []byte("?>"))
	}
	return readPlist(text)
}

// readBinaryPlist checks the trailer's sizes first, as the library allocates whatever they ask for.
func readBinaryPlist(content []byte) (Colors, error) {
	const trailerBytes = 26
	if len(content) > trailerBytes {
		trailer := content[len(content)-trailerBytes:]
		offsetSize, referenceSize := trailer[0], trailer[1]
		objects := binary.BigEndian.Uint64(trailer[2:])
		sizesAreValid := min(offsetSize, referenceSize) >= 1 && max(offsetSize, referenceSize) <= 8
		if sizesAreValid && objects <= uint64(len(content)) {
			return readPlist(content)
		}
	}
	return nil, errors.New("the binary plist is cut short or damaged")
}

// A node is a value in a plist, decoded only on demand: a file may hold much else, of any type.
type node struct{ decode func(any) error }

// UnmarshalPlist keeps the value for later.
func (n *node) UnmarshalPlist(decode func(any) error) error {
	n.decode = decode
	return nil
}

func decodeAs[T any](n node) (value T, ok bool) {
	ok = n.decode != nil && n.decode(&value) == nil
	return value, ok
}

func readPlist(content []byte) (colors Colors, err error) {
	defer func() {
		if recover() != nil { // the library indexes past the end of some damaged files
			colors, err = nil, errors.New("the plist is damaged")
		}
	}()
	var root node
	if _, err := plist.Unmarshal(content, &root); err != nil {
		return nil, fmt.Errorf("bad plist: %.200s", strings.TrimPrefix(err.Error(), "plist: "))
	}
	entries, ok := decodeAs[map[string]node](root)
	if !ok {
		return nil, errors.New("the plist's root must be a dict")
	}
	for _, suffix := range []string{"", " (Dark)", " (Light)"} { // the plain set, or else that of one mode
		colors = Colors{}
		for _, names := range colorNames {
			if rgb, ok := readColor(entries[names.iterm+suffix]); ok && names.iterm != "" {
				colors[names.key] = formatHex(rgb)
			}
		}
		if len(colors) > 0 {
			return colors, nil
		}
	}
	return nil, errors.New(`the plist has no colours: it needs keys such as "Background Color", each with a red, a green and a blue component`)
}

func readColor(n node) (rgb [3]byte, ok bool) {
	fields, _ := decodeAs[map[string]node](n)
	var parts [3]float64
	for i, key := range []string{"Red Component", "Green Component", "Blue Component"} {
		parts[i], ok = readNumber(fields[key])
		if !ok || math.IsNaN(parts[i]) {
			return rgb, false
		}
		parts[i] = clampToUnit(parts[i])
	}
	if space, _ := decodeAs[string](fields["Color Space"]); space == "P3" {
		parts = fromP3(parts)
	}
	for i, part := range parts {
		rgb[i] = byte(math.Round(part * 255))
	}
	return rgb, true
}

func readNumber(n node) (float64, bool) {
	if number, ok := decodeAs[float64](n); ok {
		return number, true
	}
	if whole, ok := decodeAs[int64](n); ok {
		return float64(whole), true
	}
	text, _ := decodeAs[string](n) // as `defaults` exports them
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

func clampToUnit(x float64) float64 { return min(max(x, 0), 1) }

// fromP3 turns Display P3 into sRGB, clamped. The two share their transfer curve and white point.
func fromP3(p3 [3]float64) (srgb [3]float64) {
	for i, part := range p3 {
		p3[i] = part / 12.92
		if part > 0.04045 {
			p3[i] = math.Pow((part+0.055)/1.055, 2.4)
		}
	}
	for i, row := range [3][3]float64{{1.2249402, -0.2249402, 0}, {-0.0420570, 1.0420570, 0}, {-0.0196376, -0.0786360, 1.0982736}} {
		linear := clampToUnit(row[0]*p3[0] + row[1]*p3[1] + row[2]*p3[2])
		srgb[i] = linear * 12.92
		if linear > 0.0031308 {
			srgb[i] = 1.055*math.Pow(linear, 1/2.4) - 0.055
		}
	}
	return srgb
}
