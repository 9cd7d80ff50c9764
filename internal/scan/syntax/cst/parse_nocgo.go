//go:build !cgo

package cst

import "context"

// Available reports whether this build has the parsers.
const Available = false

// Parse returns ErrNoCgo.
func Parse(context.Context, Grammar, string) (*Tree, error) { return nil, ErrNoCgo }
