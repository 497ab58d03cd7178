#!/bin/sh
# Provides the programs that the tests drive: Chromium, nginx, Praat and R.
# $1 is the project's Python.
set -eu
PATH=$PATH:/usr/sbin

system_package() {
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if command -v apt-get >/dev/null; then
        $sudo apt-get update -qq &&
            $sudo env DEBIAN_FRONTEND=noninteractive \
                apt-get install -y -qq --no-install-recommends "$1"
    elif command -v dnf >/dev/null; then
        $sudo dnf install -y "$1"
    elif command -v brew >/dev/null; then
        brew install "$1"
    else
        return 1
    fi
}

has_chromium() {
    for name in chromium chromium-browser google-chrome; do
        "$name" --version >/dev/null 2>&1 && return
    done
    return 1
}

has_chromium ||
    { system_package chromium && has_chromium; } ||
    "$1" -m playwright install chromium

optional() {
    command -v "$1" >/dev/null ||
        system_package "$2" ||
        echo "$2 could not be installed, so its tests will be skipped." >&2
}

optional nginx nginx
optional praat praat
optional Rscript r-base-core
