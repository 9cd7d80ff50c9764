// Package serve runs a listener: who may call it, how much, and how it ends.
package serve

import "context"

type sessionKey struct{}

// WithSession names the session of the caller whose request has this context.
func WithSession(ctx context.Context, session string) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// Session returns the name that WithSession gave, or "".
func Session(ctx context.Context) string {
	session, _ := ctx.Value(sessionKey{}).(string)
	return session
}
