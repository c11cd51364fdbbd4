#!/usr/bin/env bash
# The steps of a release that touch git or check the registries. The release workflow runs them; docs/releasing.md has the whole.
#
#   release.sh version              prints the version, unless it is released already
#   release.sh names                fails unless NPM_OWNER and PYPI_OWNER own the packages
#   release.sh tag DIGEST FOLDER    tags a commit that names this image and the binaries in FOLDER
#   release.sh promote              moves the major tag, such as v1, to that commit
set -euo pipefail

fail() {
  echo "error: $1" >&2
  exit 1
}

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml | head -n 1)
repository=${GITHUB_REPOSITORY:?}

require_unreleased() {
  local tags
  tags=$(git ls-remote --tags origin "refs/tags/v$version")
  [[ -z $tags ]] || fail "v$version is released already. Raise the version in Cargo.toml."
}

# Whoever owns one of these names can run code on the machines of the README's readers.
names() {
  local next_step="Claim the names as docs/releasing.md says." package owners
  [[ -n ${NPM_OWNER:-} && -n ${PYPI_OWNER:-} ]] || fail "The variables NPM_OWNER and PYPI_OWNER are not set. $next_step"
  for package in mcp-cost @mcp-cost/{linux,darwin}-{x64,arm64}; do
    owners=$(npm owner ls "$package") || fail "npm does not list the owners of $package. $next_step"
    cut -d ' ' -f 1 <<< "$owners" | grep -qxF "$NPM_OWNER" || fail "$NPM_OWNER does not own $package on npm. $next_step"
  done
  owners=$(curl --fail --silent --show-error --location https://pypi.org/pypi/mcp-cost/json) || fail "PyPI does not have mcp-cost. $next_step"
  jq --exit-status --arg owner "$PYPI_OWNER" '.ownership | .organization == $owner or any(.roles[]; . == {role: "Owner", user: $owner})' \
    <<< "$owners" > /dev/null || fail "$PYPI_OWNER does not own mcp-cost on PyPI. $next_step"
}

tag() {
  local digest=$1 folder=$2
  [[ $digest =~ ^sha256:[0-9a-f]{64}$ ]] || fail "$digest is not the digest of an image."
  for asset in mcp-cost-{linux,darwin}-{x86_64,aarch64}; do
    [[ -s $folder/$asset ]] || fail "$folder/$asset is missing."
  done
  require_unreleased

  # The commit hangs off main, which keeps building from the Dockerfile.
  git checkout --quiet --detach
  (cd "$folder" && sha256sum mcp-cost-*) > runner/checksums.txt
  cp runner/checksums.txt "$folder/"
  echo "${GITHUB_SERVER_URL:?}/$repository/releases/download/v$version" > runner/release-url.txt
  # A registry takes names in lower case only.
  sed -i "s|^  image: Dockerfile$|  image: docker://ghcr.io/${repository,,}@$digest|" action.yml
  grep -q "@$digest" action.yml || fail "action.yml has no line 'image: Dockerfile'."
  # The packages exist from the first release on, so only a release's README tells people to run them.
  sed -i -e '/^<!-- install -->$/r packaging/install.md' -e '/^<!-- install -->$/,/^<!-- end of install -->$/d' README.md
  sed -i "s|org/mcp-cost-action|$repository|g" README.md docs/*.md upstream/README.md examples/*/*.yml

  # GitHub refuses a job's push if its workflows differ from main's, and main may have moved meanwhile.
  git rm --quiet -r .github/workflows
  git add --update
  git add runner/checksums.txt runner/release-url.txt
  git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
    commit --quiet --message "Release v$version"
  git push --quiet origin "HEAD:refs/tags/v$version"
}

promote() {
  git fetch --quiet origin "refs/tags/v$version"
  git grep --quiet 'image: docker://.*@sha256:' FETCH_HEAD -- action.yml || fail "v$version is not a release commit."
  [[ $version != *-* ]] || { echo "v$version is a pre-release, so v${version%%.*} stays."; return; }
  git push --quiet --force origin "FETCH_HEAD:refs/tags/v${version%%.*}"
}

case ${1:-} in
  version) require_unreleased; echo "$version" ;;
  names) names ;;
  tag) tag "${2:?}" "${3:?}" ;;
  promote) promote ;;
  *) fail "Give version, names, tag or promote." ;;
esac
