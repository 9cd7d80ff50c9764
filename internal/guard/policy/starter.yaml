# A Stockade policy. Check it with: stockade policy validate FILE
# For completion in an editor, run "stockade policy schema > stockade.schema.json" in this
# folder, and make this the first line: # yaml-language-server: $schema=stockade.schema.json
version: 1

# What happens to a tool that no rule allows: allow, review or deny.
default: deny

# Deny beats review and review beats allow, whatever the order.
tools:
  # A match is TOOL or SERVER/TOOL, with globs; one or a list.
  - match: ["read_*", "list_*", search_files]
    action: allow
    # Each argument must stay under its roots, which start at this file's folder.
    paths:
      path: [.]
      paths: [.]

  # A rule with roots passes no call without a path, so such a tool needs its own.
  - match: list_allowed_directories
    action: allow

  - match: [write_file, edit_file]
    action: review
    paths:
      path: [.]

  # A condition is a CEL expression on the call's arguments.
  # - match: github/create_issue
  #   when: args.repo.startsWith("acme/")
  #   action: allow

network:
  default: allow # for public hosts; an internal address always needs an allow line
  # allow: ["localhost:3000"]
  # deny: ["*.paste.example"]
