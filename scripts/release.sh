#!/usr/bin/env bash
# The steps of a release. The release workflow runs them, and docs/releasing.md has the whole.
#
#   release.sh adopt OWNER/REPO   writes the repository's real name into every file
#   release.sh check              prints the version, and fails unless it can be released from here
#   release.sh publish FOLDER     publishes it with the binaries in FOLDER. It can be run again after a failure
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml | head -n 1)
adopted=$(sed -n 's|^repository = "https://github.com/\(.*\)"$|\1|p' Cargo.toml)
# A rehearsal names its own stand-in for PyPI, and waits less.
pypi=${PYPI_URL:-https://pypi.org}
pypi_uploads=${PYPI_URL:-https://upload.pypi.org}/legacy/
seconds_between_looks=${SECONDS_BETWEEN_LOOKS:-30}
# npm scans a package before it serves it, which has taken up to 90 minutes.
most_looks=240

fail() {
  echo "error: $1" >&2
  exit 1
}

is_a_prerelease() { [[ $version == *-* ]]; }

as_the_bot() {
  git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' "$@"
}

# Edits the files in place, with the sed of either Linux or macOS.
edit() {
  local script=$1 file text
  for file in "${@:2}"; do
    text=$(sed "$script" "$file")
    printf '%s\n' "$text" > "$file"
  done
}

adopt() {
  local name=$1 file
  [[ $name =~ ^[A-Za-z0-9-]+/[A-Za-z0-9._-]+$ ]] || fail "Give the repository's name as OWNER/REPO."
  git grep -lF "$adopted" | while read -r file; do
    edit "s|$adopted|$name|g; /^<!-- until adopted -->$/,/^<!-- end of until adopted -->$/d" "$file"
  done
  git status --short
  echo "These files now name $name. Commit them."
}

# Whoever owns one of these names can run code on the machines of the README's readers.
check_the_names() {
  local next_step="Claim the names as docs/releasing.md says." package owners
  [[ -n ${NPM_OWNER:-} && -n ${PYPI_OWNER:-} ]] || fail "The variables NPM_OWNER and PYPI_OWNER are not set. $next_step"
  for package in mcp-cost @mcp-cost/{linux,darwin}-{x64,arm64} @mcp-cost/win32-x64; do
    owners=$(npm owner ls "$package") || fail "npm does not list the owners of $package. $next_step"
    cut -d ' ' -f 1 <<< "$owners" | grep -qxF "$NPM_OWNER" || fail "$NPM_OWNER does not own $package on npm. $next_step"
  done
  owners=$(curl --fail --silent --show-error --location "$pypi/pypi/mcp-cost/json") || fail "PyPI does not have mcp-cost. $next_step"
  jq --exit-status --arg owner "$PYPI_OWNER" '.ownership | .organization == $owner or any(.roles[]; . == {role: "Owner", user: $owner})' \
    <<< "$owners" > /dev/null || fail "$PYPI_OWNER does not own mcp-cost on PyPI. $next_step"
}

is_tagged() {
  local tags
  tags=$(git ls-remote --tags origin "refs/tags/v$version") || fail "The tags of origin cannot be read."
  [[ -n $tags ]]
}

check() {
  [[ $adopted == "${GITHUB_REPOSITORY:?}" ]] || fail "The files name $adopted. Run 'scripts/release.sh adopt $GITHUB_REPOSITORY', and merge that."
  ! is_tagged || fail "v$version is tagged already. To finish that release, run its failed job again. For a new one, raise the version in Cargo.toml."
  check_the_names
  echo "$version"
}

# Prints the digest of one image for both architectures.
join_the_images() {
  # A registry takes names in lower case only.
  local image=ghcr.io/${adopted,,}:$version
  docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64" >&2
  DOCKER_CONFIG=$(mktemp -d) docker manifest inspect "$image" > /dev/null ||
    fail "Other repositories cannot pull $image. Make the package public in its settings on GitHub, and run this job again."
  docker buildx imagetools inspect "$image" --format '{{json .Manifest}}' | jq --raw-output .digest
}

show_the_packages_in_the_readme() {
  edit '/^<!-- install -->$/r packaging/install.md
        /^<!-- install -->$/,/^<!-- end of install -->$/d' README.md
}

# Prints a commit that hangs off this one, and names the image and the binaries.
make_the_release_commit() (
  local digest=$1 binaries=$2 folder
  folder=$(mktemp -d)
  git worktree add --quiet --detach "$folder"
  cd "$folder"
  cp "$binaries/checksums.txt" runner/
  echo "${GITHUB_SERVER_URL:?}/$adopted/releases/download/v$version" > runner/release-url.txt
  edit "s|^  image: Dockerfile$|  image: docker://ghcr.io/${adopted,,}@$digest|" action.yml
  grep -q "@$digest" action.yml || fail "action.yml has no line 'image: Dockerfile'."
  # GitHub refuses a job's push if its workflows differ from main's, and main may have moved meanwhile.
  git rm --quiet -r .github/workflows
  git add --all
  as_the_bot commit --quiet --message "Release v$version"
  git rev-parse HEAD
)

# The binaries are uploaded to a draft first, so that they can be downloaded as soon as the tag is there.
release_on_github() {
  local binaries=$1 digest commit is_draft prerelease=false
  ! is_a_prerelease || prerelease=true
  is_draft=$(gh release view "v$version" --json isDraft --jq .isDraft 2> /dev/null) || is_draft=
  if ! is_tagged; then
    digest=$(join_the_images)
    [[ $digest =~ ^sha256:[0-9a-f]{64}$ ]] || fail "$digest is not the digest of an image."
    commit=$(make_the_release_commit "$digest" "$binaries")
    # GitHub refuses the job's token a commit as the target, once a workflow on the branch has changed.
    [[ -n $is_draft ]] || gh release create "v$version" --draft --prerelease="$prerelease" --generate-notes --target "${GITHUB_REF_NAME:?}"
    gh release upload "v$version" --clobber "$binaries"/*
    git push --quiet origin "$commit:refs/tags/v$version"
  fi
  git fetch --quiet origin "refs/tags/v$version:refs/tags/v$version"
  git show "v$version:runner/checksums.txt" | cmp --silent - "$binaries/checksums.txt" ||
    fail "v$version was tagged with other binaries than these. Run the failed job of the run that tagged it, or raise the version."
  [[ $is_draft == false ]] || gh release edit "v$version" --draft=false
  is_a_prerelease || git push --quiet --force origin "refs/tags/v$version:refs/tags/v${version%%.*}"
}

await() {
  local what=$1 look
  for ((look = 0; look < most_looks; look++)); do
    "${@:2}" && return
    echo "Waiting until $what is served."
    sleep "$seconds_between_looks"
  done
  fail "$what is still not served. Look at it in the registry, and run this job again."
}

npm_serves() { npm pack --dry-run --silent --prefer-online "$1@$version" &> /dev/null; }
pypi_serves() { curl --fail --silent --location "$pypi/simple/mcp-cost/" | grep -F "$1" > /dev/null; }

# Ends only when npm serves each package of the folder.
publish_to_npm() {
  local package name answer names=() tag=latest
  ! is_a_prerelease || tag=next
  for package in "$1"/*.tgz; do
    name=$(tar -xOf "$package" package/package.json | jq --raw-output .name)
    names+=("$name")
    npm_serves "$name" && continue
    # A package of an earlier try may be published, and not be served yet.
    answer=$(npm publish "$package" --access public --tag "$tag" 2>&1) || grep -qi 'previously published' <<< "$answer" ||
      fail "npm refused $name. It said: $answer"
  done
  for name in "${names[@]}"; do await "$name@$version" npm_serves "$name"; done
}

publish_to_pypi() {
  local wheel
  uv publish --publish-url "$pypi_uploads" --check-url "$pypi/simple/" "$@"
  for wheel in "$@"; do await "${wheel##*/}" pypi_serves "${wheel##*/}"; done
}

# Main takes the release commit as a parent, and none of its changes. That lets `pre-commit autoupdate` find the tag.
announce_on_main() (
  local main=${GITHUB_REF_NAME:?} folder
  git fetch --quiet origin "refs/heads/$main"
  ! git merge-base --is-ancestor "v$version" FETCH_HEAD || return 0
  folder=$(mktemp -d)
  git worktree add --quiet --detach "$folder" FETCH_HEAD
  cd "$folder"
  as_the_bot merge --quiet --strategy ours --no-ff --no-commit "v$version"
  show_the_packages_in_the_readme
  as_the_bot commit --quiet --all --message "Record the release of v$version"
  git push --quiet origin "HEAD:refs/heads/$main" && return
  git push --quiet --force origin "HEAD:refs/heads/release-v$version"
  echo "::warning::v$version is released, but $main refused a push. Merge the branch release-v$version with a merge commit."
)

# Each step publishes only what names things that the steps before it have made available.
publish() {
  local binaries packed asset
  binaries=$(realpath "$1")
  for asset in mcp-cost-{linux,darwin}-{x86_64,aarch64} mcp-cost-windows-x86_64.exe; do
    [[ -s $binaries/$asset ]] || fail "$binaries/$asset is missing."
  done
  (cd "$binaries" && sha256sum mcp-cost-* > checksums.txt)
  packed=$(mktemp -d)
  # With a fixed date, a second try packs the same wheels, which PyPI then takes as uploaded.
  SOURCE_DATE_EPOCH=$(git log -1 --format=%ct) uv run --quiet --no-project scripts/package.py --binaries "$binaries" --out "$packed"

  release_on_github "$binaries"
  publish_to_npm "$packed/npm-binaries"
  publish_to_npm "$packed/npm"
  publish_to_pypi "$packed"/wheels/*{linux,macosx,win_}*.whl
  # This wheel only says that there is no binary, so it must not be the first that an installer finds.
  publish_to_pypi "$packed"/wheels/*-any.whl
  is_a_prerelease || announce_on_main
}

case ${1:-} in
  adopt) adopt "${2:-}" ;;
  check) check ;;
  publish)
    shopt -s inherit_errexit
    publish "${2:?Give the folder with the binaries.}"
    ;;
  *) fail "Give adopt, check or publish. The top of this script says what each does." ;;
esac
