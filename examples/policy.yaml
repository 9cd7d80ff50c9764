version: 1
default: deny
tools:
  - match: ["calculator.*", web.search]
    action: allow
  - match: [file.read, file.read_many, file.write]
    action: allow
    paths:
      path: [workspace/public]
      paths: [workspace/public]
  - match: file.write
    action: review
    paths:
      path: [workspace/public/config]
  - match: "file.*"
    action: deny
    paths:
      path: [workspace/public/keys]
  - match: github/create_issue
    when: args.repo.startsWith("acme/")
    action: allow
  - match: db.query
    when: args.options.read_only && args.options.limit <= 1000
    action: allow
  - match: [network.post, shell.exec]
    action: review
  - match: shell.exec
    when: args.command.contains("sudo")
    action: deny
network:
  default: allow
  allow: ["localhost:3000"]
  deny: ["*.paste.example"]
manifests:
  network.post: {read_only: false, data_classes: [network, egress], impact: 3}
  calculator.solve: {requires_review: true}
