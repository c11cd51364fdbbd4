# shellcheck shell=sh disable=SC2317
# A scripted stdio server. A test's script loads this, redefines some handlers, and calls `serve`.
# Each line that the client sends is kept in the file `received`.

capabilities='{"tools":{}}'

tool() { printf '{"name":"%s","inputSchema":{"type":"object"}}' "$1"; }
say() { printf '%s\n' "$1"; }
reply() { say "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$1}"; }
refuse() { say "{\"jsonrpc\":\"2.0\",\"id\":$id,\"error\":{\"code\":$1,\"message\":\"$2\"}}"; }
announce() { say '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'; }
# Whether the current request holds this text.
asks() { case $request in *"$1"*) true ;; *) false ;; esac; }
# A page with one tool, and then the JSON of its next cursor, if any.
page() { reply "{\"tools\":[$(tool "$1")]${2:+,\"nextCursor\":$2}}"; }
greet() {
  reply "{\"protocolVersion\":\"${1:-2025-11-25}\",\"capabilities\":$capabilities,\"serverInfo\":{\"name\":\"scripted\",\"version\":\"1\"},\"instructions\":\"Be brief.\"}"
}

on_initialize() { greet 2025-11-25; }
on_initialized() { :; }
on_discover() { refuse -32601 'Method not found'; }
on_list() { page a; }
on_other() { refuse -32601 'Method not found'; }

serve() {
  while read -r request; do
    say "$request" >> received
    id=${request#*\"id\":}
    id=${id%%,*}
    case $request in
      *'"method":"initialize"'*) on_initialize ;;
      *'"method":"notifications/initialized"'*) on_initialized ;;
      *'"method":"server/discover"'*) on_discover ;;
      *'"method":"tools/list"'*) on_list ;;
      *'"method":'*) on_other ;;
    esac
  done
}
