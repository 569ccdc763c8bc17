package registry

// ShimsPath is the folder of the scripts that give programs their secrets. It exists only while it holds one.
func (h Home) ShimsPath() string { return h.Path("shims") }
