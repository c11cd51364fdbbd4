name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

env:
  # `mcp-cost init` writes this into its workflows.
  MCP_COST_REPOSITORY: ${{ github.repository }}

jobs:
  version:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: version
        run: |
          gh auth setup-git
          version=$(scripts/release.sh version)
          echo "version=$version" >> "$GITHUB_OUTPUT"
        env:
          GH_TOKEN: ${{ github.token }}
      - run: scripts/release.sh names
        env:
          NPM_OWNER: ${{ vars.NPM_OWNER }}
          PYPI_OWNER: ${{ vars.PYPI_OWNER }}

  installs:
    needs: version
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: sudo env "PATH=$PATH" "HOME=$HOME" .ci/run installs

  binaries:
    needs: version
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, asset: linux-x86_64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, asset: linux-aarch64 }
          - { os: macos-latest, target: x86_64-apple-darwin, asset: darwin-x86_64 }
          - { os: macos-latest, target: aarch64-apple-darwin, asset: darwin-aarch64 }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          if [[ $RUNNER_OS == Linux ]]; then
            # Debian 11 has an old glibc, so the binary also runs on older runners than this one.
            docker run --rm --env MCP_COST_REPOSITORY --volume "$PWD:/work" --workdir /work rust:1.95-bullseye \
              cargo build --profile dist --locked --target "$TARGET"
          else
            rustup toolchain install 1.95 --profile minimal --target "$TARGET"
            cargo +1.95 build --profile dist --locked --target "$TARGET"
          fi
          cp "target/$TARGET/dist/mcp-cost" "mcp-cost-$ASSET"
        env:
          TARGET: ${{ matrix.target }}
          ASSET: ${{ matrix.asset }}
      - if: matrix.asset != 'darwin-x86_64'
        run: ./mcp-cost-"$ASSET" check --config examples/weather/mcp-cost.yml
        env:
          ASSET: ${{ matrix.asset }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.asset }}
          path: mcp-cost-${{ matrix.asset }}

  images:
    needs: version
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, arch: amd64 }
          - { os: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
      packages: write # pushes the image
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$VERSION-$ARCH
          docker build --build-arg PROFILE=dist --tag "$image" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --volume "$PWD:/work" --workdir /work "$image" check --config examples/weather/mcp-cost.yml
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$image"
        env:
          VERSION: ${{ needs.version.outputs.version }}
          ARCH: ${{ matrix.arch }}
          TOKEN: ${{ github.token }}

  packages:
    needs: [version, installs, binaries, images]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # npm and PyPI trust this workflow, so no token is stored
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}/assets
          merge-multiple: true
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - run: |
          python3 -m venv "$RUNNER_TEMP/python"
          "$RUNNER_TEMP/python/bin/pip" install --constraint .ci/requirements.txt wheel
          "$RUNNER_TEMP/python/bin/python" scripts/package.py --binaries "$RUNNER_TEMP/assets" --out packed
          tag=latest
          [[ $VERSION != *-* ]] || tag=next
          # The binaries go first, so that the launcher never names one that is not there.
          for package in packed/npm-binaries/*.tgz packed/npm/*.tgz; do
            name=$(tar -xOf "$package" package/package.json | jq --raw-output .name)
            [[ -n $(npm view "$name@$VERSION" version 2> /dev/null) ]] || npm publish "./$package" --access public --tag "$tag"
          done
        env:
          VERSION: ${{ needs.version.outputs.version }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: packed/wheels
          skip-existing: true

  release:
    needs: [version, packages]
    runs-on: ubuntu-latest
    permissions:
      contents: write # pushes the tags and makes the release
      packages: write # joins the two images
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}/assets
          merge-multiple: true
      - run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$VERSION
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          digest=$(docker buildx imagetools inspect "$image" --format '{{json .Manifest}}' | jq --raw-output .digest)
          gh auth setup-git
          scripts/release.sh tag "$digest" "$RUNNER_TEMP/assets"
          prerelease=false
          [[ $VERSION != *-* ]] || prerelease=true
          gh release create "v$VERSION" --verify-tag --generate-notes --prerelease="$prerelease" "$RUNNER_TEMP"/assets/*
          # Last, so that v1 never names a binary that cannot be downloaded yet.
          scripts/release.sh promote
        env:
          VERSION: ${{ needs.version.outputs.version }}
          GH_TOKEN: ${{ github.token }}
