version: 1
default: allow
