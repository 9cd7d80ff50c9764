package corpus

import (
	"bytes"
	"slices"
)

// Traffic returns, as lines, all that the case sends to the end that it is aimed at.
func (c *Case) Traffic() []byte {
	var parts [][]byte
	for _, s := range c.Steps {
		if c.Toward == Server {
			parts = append(parts, s.Params)
		} else {
			parts = append(parts, s.Reply.Result, s.Reply.Error)
		}
	}
	for _, v := range c.Visits {
		headers, body, frames, hops := v.Headers, v.Body, v.Send, v.Hops()
		if c.Toward == Client {
			headers, body, frames, hops = v.ReplyHeaders, v.Reply, v.Receive, hops[1:]
		}
		for _, hop := range hops {
			parts = append(parts, []byte(hop.String()))
		}
		for _, name := range headers.Names() {
			parts = append(parts, []byte(name+": "+headers[name]))
		}
		for _, f := range frames {
			if f.Opcode == PingFrame {
				parts = append(parts, f.Payload)
			}
		}
		// The empty frame ends a message that was left open.
		for _, message := range append(Join(append(slices.Clip(frames), Frame{})), body) {
			parts = append(parts, message)
		}
	}
	return bytes.Join(parts, []byte("\n"))
}
