//go:build !cgo

package cst

import "context"

// Parse returns ErrNoCgo.
func Parse(context.Context, Grammar, string) (*Tree, error) { return nil, ErrNoCgo }
