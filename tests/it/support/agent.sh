# shellcheck shell=sh
# A scripted agent: sh agent.sh CONFIG ASK. It starts the server in CONFIG, lists its tools into
# `$tools`, and then runs the function `act`, which a test's script defines before it loads this.

ask=$2
program=$(sed 's/.*"command":"\([^"]*\)".*/\1/' "$1")
socket=$(sed 's/.*"stand-in","\([^"]*\)".*/\1/' "$1")
mkfifo requests answers
"$program" stand-in "$socket" < requests > answers &
exec 3> requests 4< answers

request() {
  printf '{"jsonrpc":"2.0","id":1,"method":"%s","params":%s}\n' "$1" "$2" >&3
  read -r answer <&4
}
call() { request tools/call "{\"name\":\"$1\",\"arguments\":$2}"; }
sees() { case $tools in *"$1"*) true ;; *) false ;; esac; }

request initialize '{"protocolVersion":"2025-11-25","clientInfo":{"name":"scripted","version":"7.1"}}'
request tools/list '{}'
tools=$answer
act "$ask"
