name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

jobs:
  version:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 10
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
          version=$(scripts/release.sh check)
          echo "version=$version" >> "$GITHUB_OUTPUT"
        env:
          GH_TOKEN: ${{ github.token }}
          NPM_OWNER: ${{ vars.NPM_OWNER }}
          PYPI_OWNER: ${{ vars.PYPI_OWNER }}

  installs:
    needs: version
    timeout-minutes: 60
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
    timeout-minutes: 60
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, asset: linux-x86_64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, asset: linux-aarch64 }
          - { os: macos-latest, target: x86_64-apple-darwin, asset: darwin-x86_64, oldest-macos: "10.12" }
          - { os: macos-latest, target: aarch64-apple-darwin, asset: darwin-aarch64, oldest-macos: "11.0" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, asset: windows-x86_64.exe }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          if [[ $RUNNER_OS == Linux ]]; then
            # Debian 11 has an old glibc, so the binary also runs on older runners than this one.
            docker run --rm --volume "$PWD:/work" --workdir /work rust:1.95-bullseye \
              cargo build --profile dist --locked --target "$TARGET"
          else
            rustup toolchain install 1.95 --profile minimal --target "$TARGET"
            cargo +1.95 build --profile dist --locked --target "$TARGET"
          fi
          ending=
          [[ $RUNNER_OS != Windows ]] || ending=.exe
          cp "target/$TARGET/dist/mcp-cost$ending" "mcp-cost-$ASSET"
        env:
          # The wheels' tags promise these systems, and the C in our dependencies must keep to them too.
          MACOSX_DEPLOYMENT_TARGET: ${{ matrix.oldest-macos }}
          # The binary then needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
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
    timeout-minutes: 60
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

  publish:
    needs: [installs, binaries, images]
    # npm may take hours before it serves a package.
    timeout-minutes: 300
    runs-on: ubuntu-latest
    # npm and PyPI trust only this environment, which only main may use.
    environment: release
    permissions:
      contents: write # pushes the tags, makes the release, and records it on main
      packages: write # joins the two images
      id-token: write # npm and PyPI trust this workflow, so no token is stored
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}/binaries
          merge-multiple: true
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - run: pipx install "$(grep '^uv==' .ci/requirements.txt)"
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          gh auth setup-git
          scripts/release.sh publish "$RUNNER_TEMP/binaries"
        env:
          GH_TOKEN: ${{ github.token }}
