#!/bin/sh
# Installs, upgrades or removes Saykey for the user who runs it, on Linux and macOS.
set -eu

usage() {
    cat <<'END'
Usage: install.sh [OPTIONS]

Installs Saykey from this folder, fetches a model, and starts Saykey, now and at login.
Run it again to upgrade: settings, models and extras are kept.

  --model M             use this model (parakeet, small, ...) instead of the one that suits the machine
  --cuda                add NVIDIA's libraries (a 700 MB download), which are offered if there is a GPU
  --voice               add Piper, which reads text aloud and is under the GPL
  --denoise             fetch the denoiser, for audio.denoise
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
is_mac() { [ "$(uname -s)" = Darwin ]; }
fail() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$HOME/.local/lib/saykey
venv=$prefix/venv
bin_dir=$HOME/.local/bin
# Written once an install is whole. It lists the extras, with commas between them.
record=$prefix/installed
model='' extras='' evdev='' no_login='' no_root='' yes='' uninstall='' purge='' uv=uv
# The Pythons that every dependency has wheels for, and the one to fetch.
pythons='cpython>=3.11,<3.15' own_python=3.12

has_extra() { case ,$extras, in *",$1,"*) ;; *) false ;; esac; }
add_extra() { has_extra "$1" || extras=${extras:+$extras,}$1; }

read_options() {
    while [ $# -gt 0 ]; do
        case $1 in
            --model)
                [ $# -gt 1 ] || fail "--model needs a name, such as small."
                model=$2
                shift
                ;;
            --model=*) model=${1#*=} ;;
            --cuda | --voice | --denoise) add_extra "${1#--}" ;;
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

require_wheels_for_this_mac() {
    release=$(sw_vers -productVersion)
    [ "${release%%.*}" -ge 13 ] || fail "Saykey needs macOS 13 or later, and this is $release. Update macOS."
    # Not uname, which says x86_64 in a terminal that runs under Rosetta.
    if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
        own_python=cpython-3.12-macos-aarch64-none
        [ "${release%%.*}" -ge 14 ] || say "On macOS 13, Saykey gets older versions of onnxruntime and av, which are untested."
    elif works cargo --version; then
        say "On an Intel Mac, Saykey compiles text2num and gets an older onnxruntime, which is untested."
    else
        fail "On an Intel Mac, text2num has to be compiled. Install Rust (\`brew install rust\`), and run this again."
    fi
}

offer_cuda() {
    ! has_extra cuda && [ "$(uname -s)" = Linux ] && [ "$(uname -m)" = x86_64 ] || return 0
    # A wedged driver hangs nvidia-smi, so its output goes to a file, which nobody waits to see closed.
    have nvidia-smi && listing=$(mktemp) || return 0
    timeout -s KILL 10 nvidia-smi -L </dev/null >"$listing" 2>&1 || true
    gpu=$(sed -n 's/ (UUID.*//; s/^GPU 0: //p' "$listing")
    rm "$listing"
    [ -n "$gpu" ] || return 0
    step "$gpu"
    # Only a first install asks, and a terminal may have nobody at it, or be another job's.
    if [ ! -f "$record" ] && [ -z "$yes" ] && [ -t 0 ] && [ -t 1 ]; then
        printf "Add NVIDIA's libraries (a 700 MB download), to run on this GPU? [Y/n] "
        # shellcheck disable=SC2016  # The inner shell expands it.
        answer=$(timeout --foreground 60 sh -c 'trap "" TTIN; read -r line && echo "$line"') || answer=no
        case $answer in '' | [Yy]*) add_extra cuda && return ;; esac
    fi
    say "Going on with the CPU. To use the GPU, run this again with --cuda, which adds NVIDIA's libraries (a 700 MB download)."
}

# Beside PulseAudio it may only share screens, and apt would remove PulseAudio to install its plugin.
pipewire_has_the_sound() {
    [ -S "${XDG_RUNTIME_DIR:-/run/user/$(id -u)}/pipewire-0" ] && ! have pulseaudio
}

# Sets `manager`, the command that installs, and `wanted`, this system's names for what Saykey needs.
choose_packages() {
    sound='' python='' desktop=xdg-utils
    # Without a plugin that is set as ALSA's default, the microphone is the first sound card's.
    plugin=''
    if pipewire_has_the_sound; then plugin=pipewire-alsa; fi
    if is_mac; then
        # PortAudio comes inside sounddevice's wheel here, and uv brings a Python.
        manager='' plugin='' desktop=''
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
        if have pulseaudio; then plugin=pulseaudio-alsa; fi
    elif have zypper; then
        manager='zypper --non-interactive install' python=python3
        sound='libportaudio2 alsa-plugins-pulse pulseaudio-utils'
    elif have brew; then
        manager='brew install' python=uv sound=portaudio plugin='' desktop=''
    else
        say "No known package manager. Install PortAudio, ALSA's PipeWire or pulse plugin, pactl and $desktop yourself."
        manager='' plugin='' desktop=''
    fi
    if works uv --version; then python=''; fi
    wanted="$python $sound $plugin $desktop"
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

# uv makes the environment, and fetches a Python if this system's does not suit.
find_uv() {
    if works uv --version; then return; fi
    uv=$prefix/uv/bin/uv
    if works "$uv" --version; then return; fi
    # Without the developer tools, Apple's python3 only opens a dialog.
    if is_mac && [ "$(command -v python3 || echo /usr/bin/python3)" = /usr/bin/python3 ] && ! works xcode-select -p; then
        fail "uv is needed. Install it (https://docs.astral.sh/uv/), or run \`xcode-select --install\`, and run this again."
    fi
    works python3 -m venv --clear "$prefix/uv" ||
        fail "Python 3 with its venv module is needed (python3-venv on Debian), or else uv. Install one."
    # An old pip does not know the tags of uv's wheels.
    "$prefix/uv/bin/python" -m pip install --quiet --only-binary :all: uv 2>/dev/null ||
        { works "$prefix/uv/bin/python" -m pip install --upgrade pip &&
            "$prefix/uv/bin/python" -m pip install --quiet --only-binary :all: uv; } ||
        fail "uv could not be fetched from PyPI. Check the network, and run this again."
}

# On macOS the interpreter is copied into Saykey.app, so it must be uv's, which nothing else upgrades.
suits() {
    works "$1" -I -c '
import pathlib, sys, sysconfig
has_wheels = (3, 11) <= sys.version_info < (3, 15) and not sysconfig.get_config_var("Py_GIL_DISABLED")
is_uvs = pathlib.Path(sys.argv[2]).resolve() in pathlib.Path(sys.base_prefix).resolve().parents
sys.exit(not has_wheels or sys.argv[1] == "Darwin" and not (is_uvs and sys.version_info[1] == 12))
' "$(uname -s)" "$UV_PYTHON_INSTALL_DIR"
}

# It comes back unless the new one gets whole. That can't be made elsewhere, as its scripts hold its path.
set_environment_aside() {
    [ -e "$venv" ] || return 0
    rm -rf "$venv.old"
    mv "$venv" "$venv.old"
    trap 'rm -rf "$venv" && mv "$venv.old" "$venv"' EXIT
    trap 'exit 1' HUP INT TERM
}

make_environment() {
    set_environment_aside
    # --system: never on top of a project's environment that happens to be active.
    if ! is_mac && python=$("$uv" python find --system --no-project "$pythons" 2>/dev/null) && suits "$python"; then
        set -- --python "$python"
    else
        # As --managed-python, which an older uv lacks.
        set -- --python-preference only-managed --python "$own_python"
    fi
    "$uv" venv --quiet --no-project "$@" "$venv" && return
    ! is_mac || fail "Python 3.12 could not be fetched. Check the network, and run this again."
    fail "No Python 3.11 to 3.14 was found or could be fetched. Install one, and run this again."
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
    if ! works "$venv/bin/python" -I -c 'import saykey' || ! suits "$venv/bin/python"; then
        make_environment
    fi
    (
        cd "$source_dir"
        set -- pip install --quiet --python "$venv/bin/python" --reinstall-package saykey ".${extras:+[$extras]}"
        # An older av is better than one that needs FFmpeg's headers to build.
        ! is_mac || set -- "$@" --only-binary av
        # The versions that were tested, unless one of them is not built for this machine.
        "$uv" export --quiet --frozen --all-extras --no-dev --no-hashes --no-emit-project >"$prefix/tested.txt" &&
            "$uv" "$@" --constraint - <"$prefix/tested.txt" && exit
        say "Trying again with any versions that fit this machine."
        "$uv" "$@"
    ) || fail "Saykey could not be installed, for the reason above. Mend that, and run this again."
    trap - EXIT HUP INT TERM
    rm -rf "$venv.old"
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
    ! has_extra denoise || "$bin_dir/saykey" models download deepfilter ||
        say "Going on without the denoiser. Saykey tries again once audio.denoise is set."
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
! is_mac || require_wheels_for_this_mac
offer_cuda
install_system_packages
install_saykey
set_up
