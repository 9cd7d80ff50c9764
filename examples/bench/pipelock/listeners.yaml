# Both are off by default, and the bench's HTTP and WebSocket cases need them.
forward_proxy: {enabled: true}
websocket_proxy: {enabled: true}
