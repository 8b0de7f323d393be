#!/bin/sh
# Adds this copy of Logit Lab to the current user's desktop menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/logitlab.desktop"
    printf 'Exec="%s/logitlab" %%f\nIcon=%s/logitlab.svg\n' "$here" "$here"
} > "$menu/logitlab.desktop"
echo "Logit Lab is now in the menu."
