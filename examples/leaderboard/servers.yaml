servers:
  - name: memory
    command: npx -y @modelcontextprotocol/server-memory
    category: reference
  - name: filesystem
    command: npx -y @modelcontextprotocol/server-filesystem /tmp
    category: reference
  - name: playwright
    command: npx -y @playwright/mcp
    timeoutSeconds: 180
    category: browser
