# From the repository's root:
#   docker build -f deploy/Dockerfile --build-arg VERSION=$(git describe --tags --always) -t lattice .
# docs/install.md has the options that the sandbox needs at run time.
FROM docker.io/library/golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
# The parsers are C, so both stages are of one Debian release.
RUN CGO_ENABLED=1 go build -trimpath -ldflags "-s -w -X lattice/judge.release=${VERSION}" -o /lattice ./cmd/lattice

FROM docker.io/library/debian:trixie-slim
# Pull requests are built with what this image holds. Go is added below.
ARG TOOLCHAINS="build-essential nodejs npm python3-pip python3-pytest python3-venv default-jdk-headless maven cargo"
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git tini ${TOOLCHAINS} \
 && rm -rf /var/lib/apt/lists/* \
 && bwrap --help | grep -q -- --overlay-src \
 && groupadd --gid 10001 lattice \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/lattice --shell /usr/sbin/nologin lattice \
 && install -d -o lattice -g lattice -m 0700 /etc/lattice /var/lib/lattice
COPY --from=build /usr/local/go /usr/local/go
COPY --from=build /lattice /usr/local/bin/lattice
ENV PATH=/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin \
    LATTICE_DATA_DIR=/var/lib/lattice \
    LATTICE_LISTEN=:8080
USER 10001:10001
# The sandbox mounts overlays here, and a container's own overlay cannot carry them.
VOLUME /var/lib/lattice
EXPOSE 8080
# tini reaps what git and killed sandboxes leave.
ENTRYPOINT ["tini", "--", "lattice"]
CMD ["serve", "--config", "/etc/lattice/config.yaml"]
