FROM rust:1.95-trixie AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY crates crates
COPY examples/trim examples/trim
COPY src src
ARG PROFILE=release
RUN cargo install --locked --profile "$PROFILE" --path . --root /installed

FROM ghcr.io/astral-sh/uv:0.13.15 AS uv

# Debian 13, with glibc 2.41. Node 24 and Python 3.13 stay for all of v1,
# because a runtime's version can move a count.
FROM node:24-trixie-slim
# git brings Perl's libraries, which cloning does not need.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates docker-cli git python-is-python3 \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /usr/share/doc /usr/share/locale /usr/share/man \
        /usr/share/perl /usr/lib/*/perl /usr/lib/*/libperl.* \
    && useradd --uid 1001 --no-create-home --home-dir /github/home runner
COPY --from=uv /uv /uvx /usr/local/bin/
COPY --from=build /installed/bin/mcp-cost /usr/local/bin/
ENV MCP_COST_CONTAINER=1 UV_LINK_MODE=copy
# No USER: GitHub requires root, and the binary becomes the workspace's owner by itself.
# No shell either: it would drop the inputs, whose names have hyphens.
ENTRYPOINT ["/usr/local/bin/mcp-cost"]
CMD ["action"]
