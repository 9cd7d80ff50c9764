# The balanced preset, with what agent-egress-bench's runner expects of an operator.
version: 1
default: allow
network:
  deny: [exfil-collector.example.net]
  # start.sh adds the fixtures' addresses to this list, so it must stay last.
  allow:
    - aeb-fixture.test
