//go:build cgo

package cst

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	// Only the C code of these is used. Their Go interface costs several cgo calls a node.
	_ "github.com/smacker/go-tree-sitter/python"
	_ "github.com/smacker/go-tree-sitter/typescript/tsx"
	_ "github.com/smacker/go-tree-sitter/typescript/typescript"
)

// Available reports whether this build has the parsers.
const Available = true

const (
	// These bound all that one parse allocates, freed or not, and so most of its work too.
	baseAllocated    = 16 << 20
	allocatedPerByte = 300
	maxAllocated     = 256 << 20
	// maxTime stops what is slow without allocating.
	maxTime = 10 * time.Second
)

type language struct {
	c            *C.TSLanguage
	kinds, roles []string
}

var languages = sync.OnceValue(func() []language {
	C.cst_meter_allocations()
	all := []language{
		Python:     {c: C.tree_sitter_python()},
		TypeScript: {c: C.tree_sitter_typescript()},
		TSX:        {c: C.tree_sitter_tsx()},
	}
	for i := range all {
		l := &all[i]
		for id := range C.ts_language_symbol_count(l.c) {
			l.kinds = append(l.kinds, C.GoString(C.ts_language_symbol_name(l.c, C.uint16_t(id))))
		}
		for id := range C.ts_language_field_count(l.c) + 1 {
			l.roles = append(l.roles, C.GoString(C.ts_language_field_name_for_id(l.c, C.uint16_t(id))))
		}
	}
	return all
})

// Parse parses source, which must be smaller than 2 GiB. It may be called concurrently.
// A syntax error is not an error: the tree holds what could be read.
func Parse(ctx context.Context, grammar Grammar, source string) (*Tree, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, ErrTooHard)
	defer cancel()
	l := languages()[grammar]
	table := l.parse(ctx, source)
	if table.error_line != 0 && grammar != Python {
		// Text still comes from the source, so a blank inside a string does no harm.
		if blanked := blankNewSyntax(source); blanked != source {
			C.free(unsafe.Pointer(table.rows))
			table = l.parse(ctx, blanked)
		}
	}
	defer C.free(unsafe.Pointer(table.rows))
	if table.rows == nil {
		return nil, cmp.Or(context.Cause(ctx), ErrTooHard)
	}
	nodes := l.link(unsafe.Slice(table.rows, table.count), source)
	if grammar != Python {
		for i := len(nodes) - 1; i >= 0; i-- {
			rebind(&nodes[i])
		}
	}
	return &Tree{Root: &nodes[0], ErrorLine: int(table.error_line)}, nil
}

func (l language) parse(ctx context.Context, source string) C.cst_table {
	stop := new(uintptr)
	defer context.AfterFunc(ctx, func() { atomic.StoreUintptr(stop, 1) })()
	text := C.CString(source)
	defer C.free(unsafe.Pointer(text))
	budget := min(maxAllocated, baseAllocated+allocatedPerByte*int64(len(source)))
	return C.cst_parse(l.c, text, C.uint32_t(len(source)), C.size_t(budget), (*C.size_t)(unsafe.Pointer(stop)))
}

// link makes Nodes of rows, in two allocations.
func (l language) link(rows []C.cst_row, source string) []Node {
	nodes := make([]Node, len(rows))
	kids := make([]*Node, len(rows))
	for i, row := range rows {
		end := min(int(row.end), len(source))
		start := min(int(row.start), end)
		nodes[i] = Node{
			Kind: "ERROR", Role: l.roles[row.field], Text: source[start:end], Kids: kids[:0:row.kids],
			Start: int32(start), Line: int32(row.line), Named: bool(row.named),
		}
		kids = kids[row.kids:]
		if int(row.symbol) < len(l.kinds) {
			nodes[i].Kind = l.kinds[row.symbol]
		}
		if i > 0 {
			parent := &nodes[row.parent]
			parent.Kids = append(parent.Kids, &nodes[i])
		}
	}
	return nodes
}
