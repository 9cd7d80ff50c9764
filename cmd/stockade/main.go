// Stockade guards an AI agent's tools and measures how well any such guard works.
package main

import (
	"os"

	"stockade.example/stockade/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
