#!/bin/sh
# A tiny MCP server that needs nothing installed. It lists the tools in tools.json.
tools=$(tr -d '\n' < "$(dirname "$0")/tools.json")

while read -r request; do
  id=$(printf '%s' "$request" | sed -n 's/.*"id": *\([0-9][0-9]*\).*/\1/p')
  [ -n "$id" ] || continue
  case $request in
    *'"initialize"'*)
      answer='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"weather","version":"1.1.0"}}' ;;
    *'"tools/list"'*) answer="\"result\":{\"tools\":$tools}" ;;
    *) answer='"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
