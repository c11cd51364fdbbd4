#!/usr/bin/env bash
# Writes the same badge JSON as mcp-cost, for the count in TOOL_TOKENS. See action.yml for the variables.
set -euo pipefail

fail() {
  echo "::error title=mcp-cost::$2"
  exit "$1"
}

case ${PASSED:-} in
  true) ;;
  false) echo "::notice title=mcp-cost::The check did not pass, so the badge stays as it is."; exit 0 ;;
  *) fail 2 "passed must be true or false. Give it the passed output of mcp-tokens-action." ;;
esac
[[ ${TOOL_TOKENS:-} =~ ^[0-9]{1,15}$ ]] ||
  fail 2 "tool-tokens is not a whole number. Give it the tool-tokens output of mcp-tokens-action."
if [[ -n ${BADGE_GIST_ID:-} ]]; then
  [[ $BADGE_GIST_ID =~ ^[[:alnum:]]+$ ]] || fail 2 "badge-gist-id must be the last part of the gist's address."
  [[ ${GIST_TOKEN:-} =~ [[:graph:]]+ ]] || fail 2 "badge-gist-id needs gist-token, a token with the gist scope."
  token=${BASH_REMATCH[0]}
fi

badge=$(jq --null-input --compact-output --argjson count "$((10#$TOOL_TOKENS))" --arg text "${BADGE_LABEL:-context cost}" '
  def grouped: if length > 3 then (.[:-3] | grouped) + "," + .[-3:] else . end;
  def color: if . < 1000 then "brightgreen" elif . < 5000 then "green" elif . < 15000 then "yellow"
    elif . < 30000 then "orange" else "red" end;
  {schemaVersion: 1, "label": $text, message: "\($count | tostring | grouped) tokens", color: ($count | color), cacheSeconds: 3600}')

if [[ -n ${BADGE_PATH:-} ]]; then
  mkdir -p -- "$(dirname -- "$BADGE_PATH")"
  printf '%s\n' "$badge" > "$BADGE_PATH.$$"
  mv -- "$BADGE_PATH.$$" "$BADGE_PATH"
fi

if [[ -n ${BADGE_GIST_ID:-} ]]; then
  body=$(jq --null-input --arg name "$(basename -- "${BADGE_PATH:-context-cost.json}")" --arg badge "$badge" \
    '{files: {($name): {content: ($badge + "\n")}}}')
  # The token goes in on standard input, where the process list does not show it.
  printf 'Authorization: Bearer %s\n' "$token" |
    curl --fail --silent --show-error --retry 3 --max-time 30 --output /dev/null --request PATCH \
      --header @- --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
      --data-binary "$body" "${GITHUB_API_URL:-https://api.github.com}/gists/$BADGE_GIST_ID" ||
    fail 3 "The gist could not be written. Check badge-gist-id, and that gist-token has the gist scope."
fi

echo "badge=$badge" >> "${GITHUB_OUTPUT:-/dev/stdout}"
