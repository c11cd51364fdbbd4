# Both hooks gate the files that are about to be committed against the last commit.
- id: mcp-cost
  name: mcp-cost
  description: Fails when an MCP server's tools break a budget or grow too much. pre-commit builds the program once.
  entry: mcp-cost check
  args: [--against, HEAD]
  language: rust
  pass_filenames: false
  require_serial: true
- id: mcp-cost-system
  name: mcp-cost
  description: The same, with the mcp-cost that is on PATH.
  entry: mcp-cost check
  args: [--against, HEAD]
  language: system
  pass_filenames: false
  require_serial: true
