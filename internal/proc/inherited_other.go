//go:build !linux

package proc

// Inherited returns "": only Linux shows the variables of our ancestors.
func Inherited(string) string { return "" }
