version: 1
default: allow
observe: true
