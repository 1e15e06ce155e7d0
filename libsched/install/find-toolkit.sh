#!/bin/sh
# Prints the CUDA Toolkit's directory, or nothing.
for nvcc in "$(command -v nvcc)" /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc; do
    [ -x "$nvcc" ] || continue
    # The nvcc on the PATH may be a link into the toolkit.
    for candidate in "$nvcc" "$(readlink -f "$nvcc")"; do
        home=${candidate%/bin/nvcc}
        for header in "$home"/include/cuda.h "$home"/targets/*/include/cuda.h; do
            [ -f "$header" ] && echo "${home:-/usr}" && exit
        done
    done
done
exit 0
