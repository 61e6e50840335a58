#!/bin/sh
# The bundled babeltrace2, with its own plugins and iprof's.
lib=$(dirname "$(readlink -f "$0")")/../lib
LD_LIBRARY_PATH=$lib/iprof/bundled exec "$lib/iprof/bundled/babeltrace2" \
    --omit-system-plugin-path --plugin-path="$lib/babeltrace2/plugins" "$@"
