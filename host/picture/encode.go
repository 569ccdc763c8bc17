package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
)

// encoder writes an RGB PNG a few lines at a time. image/png needs the whole image in memory,
// and spends most of its time choosing filters, which do not help text.
// It writes only to memory, so nothing in it can fail.
type encoder struct {
	width, height int
	compressed    bytes.Buffer
	compressor    *zlib.Writer
}

func newEncoder(width, height int) *encoder {
	e := &encoder{width: width, height: height}
	e.compressor, _ = zlib.NewWriterLevel(&e.compressed, zlib.BestSpeed)
	return e
}

// addLines takes whole scanlines, each a zero (for "no filter") and then its pixels.
func (e *encoder) addLines(lines []byte) {
	_, _ = e.compressor.Write(lines)
}

func (e *encoder) finish() []byte {
	_ = e.compressor.Close()
	const bitDepth, trueColor = 8, 2
	header := binary.BigEndian.AppendUint32(nil, uint32(e.width))
	header = binary.BigEndian.AppendUint32(header, uint32(e.height))
	header = append(header, bitDepth, trueColor, 0, 0, 0)

	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header)
	file = appendChunk(file, "IDAT", e.compressed.Bytes())
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
