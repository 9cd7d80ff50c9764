package web

import (
	"errors"
	"net/http"
)

func (x *exchange) webSocket() error {
	return failure{http.StatusNotImplemented, errors.New("WebSocket is not relayed")}
}
