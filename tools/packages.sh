# shellcheck shell=bash
# The Debian and Ubuntu packages that each of ./dev's commands needs, and how to get them.

declare -A PACKAGES=(
    [build]="gcc libc6-dev cmake make ninja-build pkg-config tzdata libglib2.0-dev libjansson-dev
             libarchive-dev libconfig-dev libssl-dev libpq-dev libsystemd-dev libsmartcols-dev
             libbz2-dev libexpat1-dev liblzma-dev librnp-dev zlib1g-dev"
    [server]="postgresql python3 python3-psycopg2"
    [test]="python3-pytest python3-pytest-xdist git lowdown man-db bash-completion systemd
            pgbouncer prometheus rsync openssh-client openssh-sftp-server zstd bzip2 xz-utils zip
            gnupg csvkit python3-xlwt curl jq procps mount e2fsprogs"
    [bench]="bzip2 unzip xz-utils zstd"
    [lint]="clang-format clang-tidy flake8 shellcheck git"
    [fuzz]="clang libclang-rt-dev"
    [package]="dpkg-dev file lowdown lintian"
    [system]="python3-pytest mmdebstrap qemu-system-x86 e2fsprogs"
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]] ||
        # A server of one version, such as postgresql-17, will do.
        { [[ $1 == postgresql ]] && compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
}

# need GROUP...: installs what is missing of these groups.
need() {
    local group package wanted=() missing=()
    for group; do
        for package in ${PACKAGES[$group]}; do wanted+=("$package"); done
    done
    if ! command -v apt-get >/dev/null; then
        echo "This needs what Debian calls: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing: ${missing[*]}"
    as_root apt-get update -qq || echo "Going on with the package lists at hand." >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}
