version: 1
default: deny
network:
  default: deny
flows:
  mixed: review
pins:
  shadowing: deny
inspection:
  opaque_uploads: deny
