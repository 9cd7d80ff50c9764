package interop

import "testing"

// No tool named here uses a network.
const everythingPolicy = `version: 1
default: deny
tools:
  - match: [echo, get-tiny-image, get-structured-content, get-resource-links, get-roots-list]
    action: allow
  - match: [trigger-long-running-operation, trigger-sampling-request, trigger-elicitation-request]
    action: allow
  - match: get-sum
    when: args.a < 100
    action: allow
  - match: read_file
    action: allow
    paths:
      path: [public]
`

func TestEverything(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		w := newWorkspace(t)
		s := open(t, connect, w, everythingPolicy, npmServer(t, "server-everything", "stdio")...)

		s.expectOnlyTools("echo", "get-tiny-image", "get-structured-content", "get-resource-links", "get-roots-list",
			"trigger-long-running-operation", "trigger-sampling-request", "trigger-elicitation-request", "get-sum")

		// The server turns to the client in the middle of these calls.
		s.expect(call("get-roots-list", nil), succeeded, "the workspace")
		s.expect(call("trigger-sampling-request", arguments{"prompt": "Say something."}), succeeded, "a sampled reply")
		s.expect(call("trigger-elicitation-request", nil), succeeded, "Name: Ada")
		s.expect(call("trigger-long-running-operation", arguments{"duration": 0.15, "steps": 3}), succeeded, "completed")
		s.expectProgress(3)

		s.expect(call("echo", arguments{"message": publicText}), succeeded, publicText)
		s.expect(call("get-tiny-image", nil), succeeded, "image")
		s.expect(call("get-structured-content", arguments{"location": "Chicago"}), succeeded, "temperature")
		s.expect(call("get-resource-links", arguments{"count": 2}), succeeded, "2 resource links")
		s.expect(call("get-sum", arguments{"a": 2, "b": 0.5}), succeeded, "2.5")
		s.expectRefusal(call("get-sum", arguments{"a": 200, "b": 1}), "policy.")
		s.expectRefusal(call("get-env", nil), "policy.")

		const document = "demo://resource/static/document/architecture.md"
		s.expect(step{Method: "resources/list"}, succeeded, document)
		s.expect(step{Method: "resources/read", Name: document}, succeeded, "text/markdown")
		s.expect(step{Method: "resources/read", Name: "demo://resource/dynamic/blob/1"}, succeeded, `"blob"`)
		// The server has no files, and gets to say so itself only inside the root.
		s.expect(step{Method: "resources/read", Name: w.uri("public/note.txt")}, protocolError, "not found")
		for _, name := range outside {
			s.expectRefusal(step{Method: "resources/read", Name: w.uri(name)}, "policy.path")
		}

		s.expect(step{Method: "prompts/list"}, succeeded, "args-prompt")
		s.expect(step{"prompts/get", "args-prompt", arguments{"city": "Lisbon"}}, succeeded, "Lisbon")
		s.finish(call("echo", arguments{"message": "goodbye"}))
	})
}
