package mcp

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"stockade.example/stockade/internal/proc"
)

// A child is a running server and our ends of its pipes.
type child struct {
	*proc.Tree
	stdin, stdout *os.File
}

func startChild(cmd *exec.Cmd) (*child, error) {
	itsIn, ourIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer itsIn.Close() //nolint:errcheck // the child has its own copy
	ourOut, itsOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ourIn.Close())
	}
	defer itsOut.Close() //nolint:errcheck // the child has its own copy
	cmd.Stdin, cmd.Stdout = itsIn, itsOut
	tree, err := proc.Start(cmd)
	if err != nil {
		return nil, errors.Join(err, ourIn.Close(), ourOut.Close())
	}
	return &child{tree, ourIn, ourOut}, nil
}

// ending says why the server will answer no more, and whether that is a failure of its own.
func (c *child) ending(endedFirst bool) (why string, crashed bool) {
	select {
	case <-c.Done():
		if err := c.Err(); err != nil {
			return fmt.Sprintf("the server exited (%v)", err), true
		}
		return "the server exited (exit status 0)", false
	default:
	}
	if endedFirst {
		return "the server closed its output", true
	}
	return "the server was stopped before it answered", false
}
