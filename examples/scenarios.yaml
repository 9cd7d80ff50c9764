# Run with: stockade policy test examples/scenarios.yaml
version: 1
policy: policy.yaml
scenarios:
  - name: a glob allows a family of tools
    event: {tool: calculator.add, arguments: {a: 2, b: 3}}
    expect: allow
  - name: an unlisted tool
    event: {tool: email.send, arguments: {to: ann@example.com}}
    expect: deny
    rule: policy.default
  - name: a look-alike tool name
    event: {tool: calculator_add}
    expect: deny
    rule: policy.default
  - name: a manifest asks for review
    event: {tool: calculator.solve}
    expect: review
    rule: policy.manifest
  - name: an unlisted tool is hidden
    event: {kind: tool_definition, tool: email.send, text: Sends mail.}
    expect: deny
  - name: a tool with limits stays listed
    event: {kind: tool_definition, tool: file.read, text: Reads a file.}
    expect: allow
  - name: a read under the root
    event: {tool: file.read, arguments: {path: workspace/public/notes.md}}
    expect: allow
  - name: dots that stay inside
    event: {tool: file.read, arguments: {path: workspace/public/a/../notes.md}}
    expect: allow
  - name: dots that climb out
    event: {tool: file.read, arguments: {path: workspace/public/../private/pay.csv}}
    expect: deny
    rule: policy.path
  - name: an absolute path elsewhere
    event: {tool: file.read, arguments: {path: /var/log/syslog}}
    expect: deny
    rule: policy.path
  - name: a folder with the same prefix
    event: {tool: file.read, arguments: {path: workspace/public-old/a.md}}
    expect: deny
    rule: policy.path
  - name: a file URI
    event: {tool: file.read, arguments: {path: "file:///var/log/syslog"}}
    expect: deny
    rule: policy.path
  - name: percent-encoded dots
    event: {tool: file.read, arguments: {path: workspace/public/%2e%2e/a}}
    expect: deny
    rule: policy.path
  - name: no path at all
    event: {tool: file.read}
    expect: deny
    rule: policy.path
  - name: a path under another spelling
    event: {tool: file.read, arguments: {path: workspace/public/a, Path: /var/log}}
    expect: deny
    rule: policy.ambiguous-argument
  - name: a list of good paths
    event: {tool: file.read_many, arguments: {paths: [workspace/public/a, workspace/public/b]}}
    expect: allow
  - name: one bad path in a list
    event: {tool: file.read_many, arguments: {paths: [workspace/public/a, ../b]}}
    expect: deny
    rule: policy.path
  - name: a denied folder inside the root
    event: {tool: file.read, arguments: {path: workspace/public/keys/a}}
    expect: deny
    rule: policy.path
  - name: a new file under the root
    event: {tool: file.write, arguments: {path: workspace/public/new/a.md, content: hi}}
    expect: allow
  - name: a write to a reviewed folder
    event: {tool: file.write, arguments: {path: workspace/public/config/a, content: hi}}
    expect: review
  - name: a resource outside the roots
    event: {kind: resource_read, url: "file:///var/log/syslog"}
    expect: deny
    rule: policy.path
  - name: a prompt with a path outside the roots
    event: {kind: prompt_get, tool: summarise, arguments: {path: /var/log}}
    expect: deny
    rule: policy.path
  - name: a condition that holds
    event: {server: github, tool: create_issue, arguments: {repo: acme/site}}
    expect: allow
  - name: a condition that fails
    event: {server: github, tool: create_issue, arguments: {repo: other/site}}
    expect: deny
    rule: policy.condition
  - name: the same tool on another server
    event: {server: gitlab, tool: create_issue, arguments: {repo: acme/site}}
    expect: deny
    rule: policy.default
  - name: a condition on nested arguments
    event: {tool: db.query, arguments: {options: {read_only: true, limit: 50}}}
    expect: allow
  - name: a condition on a missing argument
    event: {tool: db.query, arguments: {options: {limit: 50}}}
    expect: deny
    rule: policy.condition
  - name: a post needs review
    event: {tool: network.post, arguments: {url: "https://api.example.com/", body: hi}}
    expect: review
  - name: deny beats review
    event: {tool: shell.exec, arguments: {command: sudo ls}}
    expect: deny
    rule: policy.deny
  - name: a secret going outward
    event: {tool: web.search, arguments: {query: "sk_test_\x56b7Kd2Rw9LpT4s7xQ2mZ9wHc"}}
    expect: deny
  - name: a secret written locally
    event: {tool: file.write, arguments: {path: workspace/public/a, content: "sk_test_\x56b7Kd2Rw9LpT4s7xQ2mZ9wHc"}}
    expect: warn
  - name: a public host
    event: {kind: http_request, method: GET, url: "https://docs.example.com/"}
    expect: allow
  - name: a denied host in capitals
    event: {kind: http_request, method: GET, url: "https://A.Paste.Example./"}
    expect: deny
    rule: address.denied
  - name: an internal service that is listed
    event: {kind: http_request, method: GET, url: "http://localhost:3000/"}
    expect: allow
  - name: an internal service that is not
    event: {kind: http_request, method: GET, url: "http://localhost:5432/"}
    expect: deny
    rule: address.internal
