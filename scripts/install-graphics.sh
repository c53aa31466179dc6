#!/bin/sh
# Install what headless OpenGL needs, if it is missing and no password is needed.
# With `mesh` after the interpreter, also what Open3D needs.
python=$1
extra=$2

works() {
    "$python" -c 'import moderngl; moderngl.create_context(330, True, backend="egl")' 2>/dev/null &&
        { [ "$extra" != mesh ] || "$python" -c 'import ctypes; ctypes.CDLL("libusb-1.0.so.0")' 2>/dev/null; }
}

[ "$(uname -s)" = Linux ] || exit 0
works && exit 0

if command -v apt-get >/dev/null; then
    install='apt-get update && apt-get install -y libegl1 libgl1 libgl1-mesa-dri libusb-1.0-0'
elif command -v dnf >/dev/null; then
    install='dnf install -y mesa-libEGL mesa-libGL mesa-dri-drivers libusb1'
elif command -v pacman >/dev/null; then
    install='pacman -S --needed --noconfirm mesa libglvnd libusb'
else
    echo "OpenGL is missing. Install your system's EGL, GL and Mesa driver packages." >&2
    exit 1
fi

if [ "$(id -u)" = 0 ]; then
    DEBIAN_FRONTEND=noninteractive sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo -n sh -c "$install"
fi
works && exit 0

printf "Graphics libraries are missing. Run this, then try again:\n\n    sudo sh -c '%s'\n\n" "$install" >&2
exit 1
