package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
)

// encoder writes a PNG a few lines at a time. image/png needs the whole image in memory,
// and in true colour tries five filters on every line.
// It writes only to memory, so nothing in it can fail.
type encoder struct {
	compressed bytes.Buffer
	compressor *zlib.Writer
}

func newEncoder() *encoder {
	e := &encoder{}
	e.compressor, _ = zlib.NewWriterLevel(&e.compressed, zlib.BestSpeed)
	return e
}

// addLines takes whole scanlines, each a zero (for "no filter") and then its pixels.
func (e *encoder) addLines(lines []byte) {
	_, _ = e.compressor.Write(lines)
}

// finish gives the file, which is in true colour if there is no palette.
func (e *encoder) finish(width, height int, palette []rgb) []byte {
	_ = e.compressor.Close()
	const bitDepth, trueColor, indexed = 8, 2, 3
	kind := byte(indexed)
	if palette == nil {
		kind = trueColor
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, bitDepth, kind, 0, 0, 0)

	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header)
	if kind == indexed {
		var colors []byte
		for _, color := range palette {
			colors = append(colors, color[:]...)
		}
		file = appendChunk(file, "PLTE", colors)
	}
	file = appendChunk(file, "IDAT", e.compressed.Bytes())
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(file, kind...)
	file = append(file, data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
