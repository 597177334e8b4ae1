#!/usr/bin/env bash
# Runs a program of the cross build under Wine. WARPLINE_WINDOWS_PREFIX is where its libraries are.
prefix=${WARPLINE_WINDOWS_PREFIX:?}
export WINEPREFIX=${WINEPREFIX:-$prefix/../wine} WINEPATH=$prefix/bin QT_PLUGIN_PATH=$prefix/plugins WINEDEBUG=-all
# Wine reads the names of files by the locale, and would offer to download .NET and a browser.
export LC_ALL=C.UTF-8 WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
exec wine "$@"
