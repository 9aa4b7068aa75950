#!/bin/sh
# Goes round the cycle, in the current folder: cycle.sh openmp, or cycle.sh cuda.
set -eu
here=$(dirname "$0")
kind=${1:-openmp}

echo "== Assess"
c++ -std=c++17 -O2 "$here/stars.cpp" "$here/serial.cpp" -o stars
./stars
trimtab assess -o before.json -- ./stars

echo "== Tune the parallel version of the hotspot"
trimtab tune "$here/$kind.toml"

echo "== Deploy"
trimtab deploy "$kind.trimtab" -o tuned.h
if [ "$kind" = cuda ]; then
  nvcc -std=c++17 -O2 -arch=native -I. "$here/stars.cpp" "$here/cuda.cu" -o stars
else
  c++ -std=c++17 -O3 -fopenmp -fno-math-errno -I. "$here/stars.cpp" "$here/openmp.cpp" -o stars
fi
./stars

echo "== Assess again"
trimtab assess --against before.json -o after.json -- ./stars
