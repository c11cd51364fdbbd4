#!/usr/bin/env bash
# Builds the real Dockerfile with podman and no registry, and runs commands beside that image in a
# network namespace that has only loopback. It needs root. Its files stay in MCP_COST_RIG.
#
#   rig.sh prepare        makes stand-ins for the base images, and what the tests run beside them
#   rig.sh build          makes the action's image, from the dependencies that cargo has compiled here
#   rig.sh run COMMAND…   runs a command with `docker` at hand
set -euo pipefail

rig=${MCP_COST_RIG:?}
tools=${MCP_COST_TOOLS:?}
cargo_home=${CARGO_HOME:-$HOME/.cargo}
export CONTAINERS_STORAGE_CONF=$rig/storage.conf CONTAINERS_CONF=$rig/containers.conf CONTAINERS_REGISTRIES_CONF=$rig/registries.conf
path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

configure() {
  mkdir -p "$rig/bin"
  printf '%s\n' '[storage]' 'driver = "overlay"' "graphroot = \"$rig/graph\"" "runroot = \"$rig/run\"" > "$CONTAINERS_STORAGE_CONF"
  printf '%s\n' 'unqualified-search-registries = []' > "$CONTAINERS_REGISTRIES_CONF"
  printf '%s\n' '[engine]' 'runtime = "runc"' 'cgroup_manager = "cgroupfs"' 'events_logger = "file"' 'pull_policy = "never"' \
    "tmp_dir = \"$rig/tmp\"" '[network]' "network_config_dir = \"$rig/net\"" \
    '[containers]' 'default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]' > "$CONTAINERS_CONF"
  # Unlike dash, bash passes on the variables with hyphens in which the runner hands over the inputs.
  printf '#!/bin/bash\nCONTAINERS_STORAGE_CONF=%s CONTAINERS_CONF=%s CONTAINERS_REGISTRIES_CONF=%s exec podman "$@"\n' \
    "$CONTAINERS_STORAGE_CONF" "$CONTAINERS_CONF" "$CONTAINERS_REGISTRIES_CONF" > "$rig/bin/docker"
  chmod +x "$rig/bin/docker"
}

# The image that the Dockerfile names in the FROM line with this text, in full.
base() {
  awk -v part="$1" '$1 == "FROM" && index($2, part) { print ($2 ~ /\// ? "" : "docker.io/library/") $2 }' Dockerfile
}

# Imports a folder as an image. Further arguments are its variables.
import() {
  local folder=$1 image=$2 changes=()
  for variable in "${@:3}"; do changes+=(--change "ENV $variable"); done
  tar -C "$folder" -c . | podman import --quiet "${changes[@]}" - "$image" > /dev/null
  rm -rf "$folder"
}

# Like the real slim image, it has no CA certificates.
debian() {
  if [[ ! -d $rig/debian ]]; then
    local mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI) $(LABEL)' | awk '$2 == "Debian" && NF == 2 && !seen++ { print $1 }')
    rm -rf "$rig/bootstrap"
    debootstrap --variant=minbase trixie "$rig/bootstrap" "${mirror:-http://deb.debian.org/debian}" > "$rig/debootstrap.log"
    rm -f "$rig"/bootstrap/var/cache/apt/archives/*.deb
    mv "$rig/bootstrap" "$rig/debian"
  fi
  rm -rf "$rig/root"
  cp -a "$rig/debian" "$rig/root"
}

stand_ins() {
  if ! podman image exists "$(base node:)"; then
    debian
    # conda writes its prefix into the files, so it is told the one that they will have in the image.
    micromamba create --quiet --yes --always-copy --prefix "$rig/root/opt/node" --relocate-prefix /opt/node -c conda-forge nodejs=24
    ln -s /opt/node/bin/{node,npm,npx} "$rig/root/usr/local/bin/"
    import "$rig/root" "$(base node:)" "PATH=$path"
  fi
  if ! podman image exists "$(base uv:)"; then
    local image
    image=$(base uv:)
    "$tools/python/bin/pip" install --quiet --target "$rig/uv" "uv==${image##*:}"
    import "$rig/uv/bin" "$image"
  fi
  if ! podman image exists "$(base rust:)"; then
    debian
    chroot "$rig/root" sh -c 'apt-get install -qq -y --no-install-recommends gcc libc6-dev && apt-get clean' > "$rig/gcc.log"
    mkdir -p "$rig/root/usr/local/rust"
    cp -a "$(rustc --print sysroot)"/{bin,lib} "$rig/root/usr/local/rust/"
    import "$rig/root" "$(base rust:)" "PATH=/usr/local/rust/bin:$path" "CARGO_HOME=$cargo_home" CARGO_NET_OFFLINE=true CARGO_INCREMENTAL=0
  fi
}

prepare() {
  stand_ins
  # An image for the tests of `--docker`.
  podman tag "$(base node:)" localhost/plain
  # The Python SDK, for a server under uv where there is no network.
  "$tools/python/bin/pip" download --quiet --dest "$rig/wheels" --python-version 3.13 --only-binary :all: --requirement tests/real/python/sdk1.lock
}

# The release workflow builds the optimised image. This one has the profile that the tests use, and
# sees cargo's folders through overlays, so that it compiles no dependency again and changes no file.
build() {
  podman build --quiet --pull-never --network host --build-arg PROFILE=dev \
    --volume "$cargo_home:$cargo_home:O" --volume "${CARGO_TARGET_DIR:-$PWD/target}:/build/target:O" --tag localhost/action .
  podman image prune --force > /dev/null
}

run() {
  namespace=mcp-cost-$$
  ip netns add "$namespace"
  trap 'podman rm --all --force --time 0 > /dev/null; ip netns pids "$namespace" | xargs -r kill; ip netns delete "$namespace"' EXIT
  ip -n "$namespace" link set lo up
  nsenter --net="/run/netns/$namespace" env "PATH=$rig/bin:$PATH" "MCP_COST_NAMESPACE=$namespace" "$@"
}

configure
"$@"
