package share

// TunnelPrograms names the programs that can make a tunnel, in order of preference, and the files of those that path has.
func TunnelPrograms(path string) (names, found []string) {
	for _, p := range providers() {
		names = append(names, p.program)
		if file := lookPath(p.program, path); file != "" {
			found = append(found, file)
		}
	}
	return names, found
}
