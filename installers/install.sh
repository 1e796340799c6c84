#!/bin/sh
# Installs, upgrades or removes Saykey for the user who runs it, on Linux and macOS.
set -eu

usage() {
    cat <<'END'
Usage: install.sh [OPTIONS]

Installs Saykey from this folder, fetches a model, and starts Saykey, now and at login.
Run it again to upgrade: settings, models and extras are kept.

  --model M             use this model (parakeet, small, ...) instead of the one that suits the machine
  --cuda                add NVIDIA's libraries, to run on a GPU (over 1 GB)
  --evdev               read the hotkey from /dev/input, which works on any Linux desktop
  --no-login            don't start Saykey at login
  --no-system-packages  never ask for root; only say what is missing
  --yes                 accept a desktop shortcut, where one is offered
  --uninstall           remove Saykey, but keep settings and models
  --purge               with --uninstall, delete those too
END
}

say() { printf '%s\n' "$*"; }
step() { printf '\n== %s\n' "$*"; }
have() { command -v "$1" >/dev/null 2>&1; }
works() { "$@" >/dev/null 2>&1; }
fail() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$HOME/.local/lib/saykey
venv=$prefix/venv
bin_dir=$HOME/.local/bin
# Written once an install is whole. It lists the extras.
record=$prefix/installed
model='' extras='' evdev='' no_login='' no_root='' yes='' uninstall='' purge='' uv=uv

read_options() {
    while [ $# -gt 0 ]; do
        case $1 in
            --model)
                [ $# -gt 1 ] || fail "--model needs a name, such as small."
                model=$2
                shift
                ;;
            --model=*) model=${1#*=} ;;
            --cuda) extras=cuda ;;
            --evdev) evdev=1 ;;
            --no-login) no_login=1 ;;
            --no-system-packages) no_root=1 ;;
            --yes) yes=1 ;;
            --uninstall) uninstall=1 ;;
            --purge) purge=1 ;;
            -h | --help) usage && exit ;;
            *) fail "There is no option $1. See install.sh --help." ;;
        esac
        shift
    done
    [ -z "$purge" ] || [ -n "$uninstall" ] || fail "--purge goes with --uninstall."
    if [ "$(id -u)" = 0 ] && [ "${SUDO_USER:-root}" != root ]; then
        fail "Run this without sudo: Saykey is installed for you, not for root. (Unset SUDO_USER to insist.)"
    fi
}

# Joining that group lets every program of the user read every key, so it is left to the user.
require_readable_keyboard() {
    for device in /dev/input/event*; do
        if [ -r "$device" ]; then return; fi
    done
    fail "--evdev has to read /dev/input. Run \`sudo usermod -aG input $(id -un)\`, log in again, and repeat this."
}

# Sets `manager`, the command that installs, and `wanted`, this system's names for what Saykey needs.
choose_packages() {
    sound='' python='' desktop=xdg-utils
    if [ -n "${WAYLAND_DISPLAY:-}" ] || [ "${XDG_SESSION_TYPE:-}" = wayland ]; then
        desktop="$desktop wl-clipboard"
    fi
    if [ "$(uname -s)" = Darwin ]; then
        # PortAudio comes inside sounddevice's wheel here, and uv brings a Python.
        manager='' desktop=''
        if have brew; then manager='brew install' python=uv; fi
    elif have apt-get; then
        manager='apt-get install -y --no-install-recommends' python='ca-certificates python3-venv'
        sound='libportaudio2 libasound2-plugins pulseaudio-utils'
    elif have dnf; then
        manager='dnf install -y' python=python3
        sound='portaudio alsa-plugins-pulseaudio pulseaudio-utils'
    elif have pacman; then
        manager='pacman -S --needed --noconfirm' python=python
        sound='portaudio alsa-plugins libpulse'
    elif have zypper; then
        manager='zypper --non-interactive install' python=python3
        sound='libportaudio2 alsa-plugins-pulse pulseaudio-utils'
    elif have brew; then
        manager='brew install' python=uv sound=portaudio desktop=''
    else
        say "No known package manager. Install PortAudio, ALSA's pulse plugin, pactl and $desktop yourself."
        manager='' desktop=''
    fi
    if works uv --version; then python=''; fi
    wanted="$python $sound $desktop"
}

is_installed() {
    case $manager in
        apt-get*) dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed ;;
        pacman*) works pacman -T "$1" ;;
        brew*) works brew list "$1" ;;
        *) works rpm -q --whatprovides "$1" ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ] || [ "$1" = brew ]; then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        have doas && doas "$@"
    fi
}

install_system_packages() {
    choose_packages
    missing=''
    for package in $wanted; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    step "System packages:$missing"
    if [ -z "$no_root" ]; then
        [ "${manager%% *}" = brew ] || say "Only this step needs root: $manager$missing"
        # One dead source fails the update, and need not stop the install.
        [ "${manager%% *}" != apt-get ] || as_root apt-get update -qq || true
        # shellcheck disable=SC2086  # Both are lists of plain words.
        if as_root $manager $missing; then return; fi
    fi
    say "Going on without them. To dictate, have an administrator run: $manager$missing"
}

# uv makes the environment, and fetches a Python if this system's is too old.
find_uv() {
    if works uv --version; then return; fi
    uv=$prefix/uv/bin/uv
    if works "$uv" --version; then return; fi
    works python3 -m venv --clear "$prefix/uv" ||
        fail "Python 3 with its venv module is needed (python3-venv on Debian), or else uv. Install one."
    # An old pip does not know the tags of uv's wheels.
    "$prefix/uv/bin/python" -m pip install --quiet --only-binary :all: uv 2>/dev/null ||
        { works "$prefix/uv/bin/python" -m pip install --upgrade pip &&
            "$prefix/uv/bin/python" -m pip install --quiet --only-binary :all: uv; } ||
        fail "uv could not be fetched from PyPI. Check the network, and run this again."
}

install_saykey() {
    step "Saykey, into $prefix"
    [ ! -e "$bin_dir/saykey" ] || [ "$(readlink "$bin_dir/saykey")" = "$venv/bin/saykey" ] ||
        fail "$bin_dir/saykey was not put there by this installer. Uninstall or move it, and run this again."
    mkdir -p "$prefix" "$bin_dir"
    # Inside the prefix, so that an uninstall leaves nothing. The environment shares the cache's files.
    export UV_CACHE_DIR="${UV_CACHE_DIR:-$prefix/cache}"
    export UV_PYTHON_INSTALL_DIR="${UV_PYTHON_INSTALL_DIR:-$prefix/python}"
    find_uv
    # An upgrade of the system's Python leaves the environment without its packages.
    if ! works "$venv/bin/python" -I -c 'import saykey'; then
        rm -rf "$venv"
        # --system: never on top of a project's environment that happens to be active.
        python=$("$uv" python find --system --no-project '>=3.11' 2>/dev/null) || python=3.12
        "$uv" venv --quiet --no-project --python "$python" "$venv" ||
            fail "No Python 3.11 or later was found or could be fetched. Install one, and run this again."
    fi
    (
        cd "$source_dir"
        set -- pip install --quiet --python "$venv/bin/python" --reinstall-package saykey ".${extras:+[$extras]}"
        # The versions that were tested, unless one of them is not built for this machine.
        "$uv" export --quiet --frozen --all-extras --no-dev --no-hashes --no-emit-project >"$prefix/tested.txt" &&
            "$uv" "$@" --constraint - <"$prefix/tested.txt" && exit
        say "Trying again with any versions that fit this machine."
        "$uv" "$@"
    ) || fail "Saykey could not be installed, for the reason above. Mend that, and run this again."
    ln -sf "$venv/bin/saykey" "$bin_dir/saykey"
}

set_up() {
    step "Model and start-up"
    # Someone who switched the start at login off has it stay off.
    if [ -f "$record" ]; then
        status=0
        works "$bin_dir/saykey" service status || status=$?
        [ "$status" != 4 ] || no_login=1
    fi
    case :$PATH: in
        *":$bin_dir:"*) ;;
        *) say "$bin_dir is not on your PATH. Add this to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
    esac
    [ -z "$evdev" ] || "$bin_dir/saykey" config set desktop.hotkeys evdev
    "$bin_dir/saykey" setup ${model:+--model "$model"} ${no_login:+--no-login} ${yes:+--yes} ||
        fail "Saykey is installed, but not set up, for the reason above. Mend that, and run this again."
    say "$extras" >"$record"
}

remove_saykey() {
    if works "$venv/bin/saykey" --version; then
        "$venv/bin/saykey" setup --remove ${purge:+--purge}
    elif [ -d "$prefix" ]; then
        fail "Saykey no longer runs, so it can't clean up after itself. Run install.sh, then uninstall."
    else
        fail "Saykey is not installed in $prefix."
    fi
    [ "$(readlink "$bin_dir/saykey")" != "$venv/bin/saykey" ] || rm "$bin_dir/saykey"
    rm -rf "$prefix"
    say "Saykey is removed. System packages were left as they are."
}

[ ! -f "$record" ] || extras=$(cat "$record")
read_options "$@"
if [ -n "$uninstall" ]; then
    remove_saykey
    exit
fi
[ -d "$source_dir/daemon/saykey" ] || fail "Run the install.sh that is inside a copy of Saykey's source."
[ -z "$evdev" ] || require_readable_keyboard
install_system_packages
install_saykey
set_up
