package vt

// selectRendition is SGR.
func (t *Terminal) selectRendition() {
	p := &t.parser
	style := &t.style
	for i := 0; i < p.count; i++ {
		code := p.params[i]
		parts := p.subParams(i)
		i += len(parts)
		switch {
		case code == 0:
			*style = Style{Link: style.Link}
		case code >= 30 && code <= 37:
			style.FG = Indexed(uint8(code - 30))
		case code >= 40 && code <= 47:
			style.BG = Indexed(uint8(code - 40))
		case code >= 90 && code <= 97:
			style.FG = Indexed(uint8(code - 90 + 8))
		case code >= 100 && code <= 107:
			style.BG = Indexed(uint8(code - 100 + 8))
		case code == 38 || code == 48 || code == 58:
			color := [...]*Color{&style.FG, &style.BG, &style.UnderlineColor}[(code-38)/10]
			if len(parts) == 0 {
				i += color.parse(p.params[i+1:p.count], false)
			} else {
				color.parse(parts, len(parts) > 4)
			}
		case code == 4 && len(parts) > 0:
			style.Underline = uint8(min(parts[0], 5))
		default:
			style.apply(code)
		}
	}
}

// parse reads "5;n" or "2;r;g;b", and says how many parameters that took.
func (c *Color) parse(params []int, hasColorSpace bool) (used int) {
	switch {
	case len(params) >= 2 && params[0] == 5:
		*c = Indexed(uint8(params[1]))
		return 2
	case len(params) >= 4 && params[0] == 2:
		if hasColorSpace {
			params = params[1:]
		}
		*c = RGB(uint8(params[1]), uint8(params[2]), uint8(params[3]))
		return 4
	}
	return len(params)
}

func (s *Style) apply(code int) {
	const attrByDigit = "\x00\x01\x02\x04\x00\x08\x08\x10\x20\x40" // for SGR 0 to 9
	switch code {
	case 1, 2, 3, 5, 6, 7, 8, 9:
		s.Attrs |= Attrs(attrByDigit[code])
	case 23, 25, 27, 28, 29:
		s.Attrs &^= Attrs(attrByDigit[code-20])
	case 22:
		s.Attrs &^= Bold | Faint
	case 4:
		s.Underline = 1
	case 21:
		s.Underline = 2
	case 24:
		s.Underline = 0
	case 39:
		s.FG = 0
	case 49:
		s.BG = 0
	case 59:
		s.UnderlineColor = 0
	case 53:
		s.Attrs |= Overline
	case 55:
		s.Attrs &^= Overline
	}
}
