version: 1
default: deny
tools:
  - match: calculator.add
    action: allow
  - match: file.read
    action: allow
    paths:
      path: [workspace/public]
  - match: network.post
    action: review
